use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::time::Duration;

use texscope::signal::settings::InputOptions;
use texscope::source::{ENDLESS, LinkState, Purpose, Recording, rtl_tcp};

use crate::common::program::Folder;
use crate::until;

/// A stand-in for rtl_tcp, on a port of its own.
pub struct Mock(TcpListener);

impl Mock {
    pub fn new() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        // A client that never comes must fail its test, not hang it.
        listener.set_nonblocking(true).unwrap();
        Self(listener)
    }

    pub fn address(&self) -> String {
        self.0.local_addr().unwrap().to_string()
    }

    /// Greets the next client, and returns its commands up to the centre frequency.
    pub fn accept(&self) -> (TcpStream, Vec<(u8, u32)>) {
        let mut client = None;
        until("a client connects", || {
            client = self.0.accept().ok();
            client.is_some()
        });
        let mut client = client.unwrap().0;
        client.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        client.write_all(b"RTL0\0\0\0\x05\0\0\0\x1d").unwrap();
        let mut commands = vec![command(&mut client)];
        while commands[commands.len() - 1].0 != 1 {
            commands.push(command(&mut client));
        }
        (client, commands)
    }

    fn open(&self, options: &InputOptions) -> (Arc<dyn Recording>, TcpStream, Vec<(u8, u32)>) {
        std::thread::scope(|scope| {
            let opening = scope.spawn(|| rtl_tcp::open(&self.address(), options, Purpose::Window).unwrap());
            let (client, commands) = self.accept();
            (opening.join().unwrap(), client, commands)
        })
    }
}

pub fn command(client: &mut TcpStream) -> (u8, u32) {
    let mut bytes = [0; 5];
    client.read_exact(&mut bytes).unwrap();
    (bytes[0], u32::from_be_bytes(bytes[1..].try_into().unwrap()))
}

fn bytes_of(recording: &dyn Recording, first: u64, samples: usize) -> Vec<u8> {
    until("the samples are there", || recording.extent().samples.end >= first + samples as u64);
    let mut bytes = vec![0; 2 * samples];
    recording.read_at(first, &mut bytes).unwrap();
    bytes
}

#[test]
fn the_radio_is_tuned_and_every_byte_is_a_sample() {
    let options = InputOptions {
        rate_hz: Some(1.024e6),
        center_hz: Some(433.92e6),
        gain_db: Some(29.7),
        ..Default::default()
    };
    let (recording, mut client, commands) = Mock::new().open(&options);
    assert_eq!(commands, [(3, 1), (4, 297), (2, 1_024_000), (1, 433_920_000)]);
    assert_eq!(recording.info().details, [("Tuner".into(), "R820T".into())]);
    let sent: Vec<u8> = (0..100_000).map(|index| (index % 251) as u8).collect();
    sent.chunks(1001).for_each(|piece| client.write_all(piece).unwrap());
    assert!(bytes_of(&*recording, 0, 50_000) == sent);
    recording.link().unwrap().set_gain(None);
    assert_eq!(command(&mut client), (3, 0));
    drop(recording);
    assert_eq!(client.read(&mut [0]).unwrap(), 0, "the server is freed");
}

#[test]
fn after_a_dropped_connection_it_goes_on_behind_a_gap_with_i_and_q_in_order() {
    let mock = Mock::new();
    let (recording, mut client, first_commands) = mock.open(&InputOptions::default());
    let link = recording.link().unwrap();
    client.write_all(&[1, 2, 3]).unwrap();
    drop(client);
    until("the fault is noticed", || {
        link.state() == LinkState::Down("the server closed the connection".into())
    });
    link.reconnect();
    let (mut client, commands) = mock.accept();
    assert_eq!(commands, first_commands);
    client.write_all(&[5, 6]).unwrap();
    until("there is a gap", || !recording.gaps(0..ENDLESS).is_empty());
    let gap = recording.gaps(0..ENDLESS).remove(0);
    assert_eq!(
        (gap.start, bytes_of(&*recording, 0, 1), bytes_of(&*recording, gap.end, 1)),
        (1, vec![1, 2], vec![5, 6])
    );
}

#[test]
fn a_command_whose_server_freezes_or_leaves_reports_what_arrived_with_status_2() {
    for (freezes, why) in [(true, "stopped sending"), (false, "closed the connection")] {
        let (mock, folder) = (Mock::new(), Folder::new());
        std::thread::scope(|scope| {
            let line = format!("analyze rtltcp://{} --duration 60 --spectrum s.csv --json", mock.address());
            let running = scope.spawn(|| folder.run(&{ line }, 2));
            let (mut client, _) = mock.accept();
            client.write_all(&[255; 20_000]).unwrap();
            let _open = freezes.then_some(client);
            let output = running.join().unwrap();
            assert!(String::from_utf8_lossy(&output.stderr).contains(why));
            let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
            assert_eq!(report["input"]["samples"], 10_000);
        });
        assert!(folder.path("s.csv").exists());
    }
}

#[test]
fn what_is_no_rtl_tcp_server_or_no_setting_of_one_is_refused() {
    let mock = Mock::new();
    let refusal = |address: &str, options: &InputOptions| {
        format!("{:#}", rtl_tcp::open(address, options, Purpose::Command).err().unwrap())
    };
    std::thread::scope(|scope| {
        scope.spawn(|| mock.0.accept().unwrap().0.write_all(b"HTTP/1.1 400 Bad Request").unwrap());
        assert!(refusal(&mock.address(), &InputOptions::default()).contains("not an rtl_tcp server"));
    });
    assert!(refusal(&format!("{}x", mock.address()), &InputOptions::default()).contains("not a port number"));
    assert!(
        refusal(&mock.address(), &InputOptions { center_hz: Some(5e9), ..Default::default() })
            .contains("--center")
    );
}
