//! The window's controls for playback, the generator and live inputs.

use std::io::Write;

use egui::{Key, Modifiers, PointerButton};
use texscope::signal::settings::Plots;
use texscope::source::ENDLESS;

use crate::common::signals::{RATE, recording, sine};
use crate::driver::Window;
use crate::rtl_tcp::{Mock, command};
use crate::sound_server::isolated;

fn name(window: &mut Window) -> String {
    window.cx().session.input().unwrap().name.to_str().unwrap().into()
}

fn playhead_s(window: &mut Window) -> f64 {
    window.cx().playhead.map_or(f64::NAN, |sample| sample as f64 / RATE)
}

#[test]
fn with_no_sound_card_the_picture_plays_seeks_loops_and_pauses() {
    isolated(1, || {
        let mut window = Window::showing(recording("s16", 1, &sine(440.0, 0.5, 60 * 48000)).0);
        window.press(Key::Space);
        window.until("it plays", |window| playhead_s(window) > 0.1 && window.shows("No sound"));
        let place = window.place(Plots::Spectrogram, 30.0, 5000.0);
        window.click_at(place);
        window.until("it plays on from the click", |window| (30.1..40.0).contains(&playhead_s(window)));
        let [from, to] = [10.0, 10.5].map(|time_s| window.place(Plots::Waveform, time_s, 0.0));
        window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
        window.press(Key::L);
        let (mut last_s, mut rounds) = (f64::NAN, 0);
        window.until("it has gone round", |window| {
            let now_s = playhead_s(window);
            rounds +=
                usize::from(std::mem::replace(&mut last_s, now_s) > now_s && (9.9..10.6).contains(&now_s));
            rounds == 3
        });
        window.click("⏸ Pause");
        assert_eq!(window.cx().playhead, None);
        window.press(Key::L);
        (0..5).for_each(|_| window.press(Key::CloseBracket));
        assert!(window.shows("Listen 16×"));
        window.press(Key::Space);
        window.until("it has ended", |window| window.shows("▶ Play"));
    });
}

#[test]
fn playing_starts_at_a_new_selection_or_else_in_sight() {
    isolated(1, || {
        let mut window = Window::showing(recording("s16", 1, &sine(440.0, 0.5, 600 * 48000)).0);
        let place = window.place(Plots::Waveform, 20.0, 0.0);
        window.click_at(place);
        let [from, to] = [200.0, 300.0].map(|time_s| window.place(Plots::Waveform, time_s, 0.0));
        window.drag(from, to, PointerButton::Primary, Modifiers::SHIFT);
        window.press(Key::Space);
        assert!((199.0..260.0).contains(&playhead_s(&mut window)));
        for key in [Key::Space, Key::Escape, Key::Plus, Key::Plus, Key::End, Key::Space] {
            window.press(key);
        }
        assert!((449.0..510.0).contains(&playhead_s(&mut window)));
    });
}

#[cfg(feature = "audio")]
#[test]
fn a_selected_station_is_heard_in_the_chosen_mode_and_at_the_chosen_speed() {
    isolated(1, || {
        let server = crate::sound_server::Server::start();
        let mut window = Window::opening("gen:am:-40k:700+fm:60k:1100:3k,rate=250k,iq");
        let ear = server.listen();
        let hears = |window: &mut Window, hz: f64| {
            window.until(&format!("{hz} Hz is heard"), |_| {
                let heard = ear.heard();
                crate::amplitude(&heard[heard.len().saturating_sub(4800)..], hz / RATE) > 0.02
            })
        };
        window.click("Marks");
        window.until("there is something to select", |window| window.cx().nav.whole().end > 1000);
        window.click("Select all in sight");
        window.type_into("Frequencies", "-45k:-35k");
        window.click("▶ Play");
        hears(&mut window, 700.0);
        window.type_into("Frequencies", "52k:68k");
        window.click("Listen 1×");
        window.click("FM");
        hears(&mut window, 1100.0);
        window.press(Key::OpenBracket);
        hears(&mut window, 550.0);
    });
}

#[test]
fn the_generator_is_edited_in_its_panel_and_a_wrong_value_leaves_it_running() {
    let mut window = Window::empty();
    window.click("Open");
    window.click("Generator");
    window.click("Remove signal 2");
    window.choose("Signal 1", "Square");
    window.cx().settings.view.frequencies = "500:5k".parse().ok();
    window.type_into("Level", "-6");
    assert_eq!(window.plot(Plots::Spectrogram).y, [500.0, 5000.0]);
    window.type_into("Frequency", "30k");
    assert!(window.shows("outside this rate's"));
    assert_eq!(name(&mut window), "gen:square@-6");
    window.type_into("Rate", "96k");
    window.click("IQ");
    assert_eq!(name(&mut window), "gen:square:30000@-6,rate=96000,format=cf32");
    window.click("Freeze");
    let (frozen, source) = (window.cx().nav.span(), window.cx().recording().unwrap());
    let then = source.extent().samples.end;
    window.until("the input has gone on", |_| source.extent().samples.end > then + 9600);
    assert_eq!(window.cx().nav.span(), frozen);
    window.click("Go live");
    assert!(window.cx().nav.following);
}

#[test]
fn a_radio_is_connected_tuned_and_reconnected() {
    let (mock, mut window) = (Mock::new(), Window::empty());
    // Runs an action that makes the window connect, and returns the server's side.
    let connecting = |window: &mut Window, action: &dyn Fn(&mut Window)| {
        std::thread::scope(|scope| {
            let accepting = scope.spawn(|| {
                let (client, commands) = mock.accept();
                let mut sending = client.try_clone().unwrap();
                let send = move || {
                    while sending.write_all(&[128; 4096]).is_ok() {
                        std::thread::sleep(std::time::Duration::from_millis(10));
                    }
                };
                std::thread::Builder::new().spawn(send).unwrap();
                (client, commands)
            });
            action(window);
            accepting.join().unwrap()
        })
    };
    window.click("Open");
    window.click("Radio (rtl_tcp)");
    let (_, commands) = connecting(&mut window, &|window| window.type_into("Server", &mock.address()));
    assert_eq!(commands, [(3, 0), (2, 2_048_000), (1, 100_000_000)]);
    let (mut client, commands) = connecting(&mut window, &|window| window.type_into("Tune to", "433.92M"));
    assert_eq!(commands[2], (1, 433_920_000));
    assert_eq!(window.cx().info().unwrap().center_hz, Some(433.92e6));
    window.click("Manual");
    assert_eq!([command(&mut client), command(&mut client)], [(3, 1), (4, 280)]);

    client.shutdown(std::net::Shutdown::Both).unwrap();
    window.until("the fault is shown", |window| window.shows("closed the connection"));
    let (_, commands) = connecting(&mut window, &|window| window.click("Reconnect"));
    assert_eq!(commands, [(3, 1), (4, 280), (2, 2_048_000), (1, 433_920_000)]);
    let source = window.cx().recording().unwrap();
    window.until("it goes on behind a gap", |window| {
        !window.shows("econnect") && source.gaps(0..ENDLESS).len() == 1
    });
}

#[cfg(feature = "audio")]
#[test]
fn a_sound_input_opens_only_when_it_is_chosen_and_the_test_signal_plays_only_when_asked() {
    isolated(1, || {
        let server = crate::sound_server::Server::start();
        let mut window = Window::empty();
        window.click("Open");
        window.click("Sound input");
        window.until("the inputs are listed", |window| window.shows("Monitor of Null Output"));
        assert_eq!(server.control("list short source-outputs"), "");
        window.click("Monitor of Null Output");
        assert_eq!(name(&mut window), "audio:t.monitor");
        assert!(window.shows("History"));
        window.click("Source");
        assert_eq!(server.control("list short sink-inputs"), "");
        window.click("Play the test signal");
        let source = window.cx().recording().unwrap();
        window.until("the signal comes back", |_| {
            let newest = source.extent().samples.end.checked_sub(48);
            newest.is_some_and(|first| crate::values(&*source, first, 48).iter().any(|value| *value > 0.099))
        });
        window.click("Stop");
        window.until("the output is closed", |_| server.control("list short sink-inputs").is_empty());
    });
}
