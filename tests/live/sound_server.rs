//! A private PulseAudio server with a null sink, `t`, whose monitor hears what is played into it.

use std::io::Read;
use std::path::PathBuf;
use std::process::{Child, Command, Stdio};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rustix::process::{Pid, Signal, kill_process, setpriority_process};

use crate::common::isolated::FOLDER;
pub use crate::common::isolated::isolated;
use crate::common::signals::RATE;
use crate::until;

const SINK: &str = "sink_name=t rate=48000 channels=2 format=float32le norewinds=1";
/// A prime, so that no loss shorter than a second leaves the tone's phase as it was.
pub const TONE_HZ: f64 = 997.0;
/// A machine that starves the server makes it click in earnest, so a test of unbroken sound has this many tries.
pub const TRIES_FOR_UNBROKEN_SOUND: usize = 3;

/// A process that ends with its owner.
pub struct Helper(pub Child);

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub struct Server(Helper);

impl Server {
    /// Only inside [`isolated`].
    pub fn start() -> Self {
        // Where that is allowed.
        let _ = setpriority_process(None, -15);
        let socket = PathBuf::from(std::env::var_os(FOLDER).unwrap()).join("socket");
        let _ = std::fs::remove_file(&socket);
        let mut command = Command::new("pulseaudio");
        command.args(["-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no", "--disable-shm"]);
        command.args(["--high-priority=no", "--realtime=no", "-L", &format!("module-null-sink {SINK}")]);
        command.args([
            "-L",
            &format!("module-native-protocol-unix socket={} auth-anonymous=1", socket.display()),
        ]);
        let server = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn();
        let server = Self(Helper(server.expect("these tests need pulseaudio")));
        until("the server answers", || Command::new("pactl").arg("info").output().unwrap().status.success());
        server
    }

    pub fn control(&self, words: &str) -> String {
        let output = Command::new("pactl").args(words.split(' ')).output().unwrap();
        assert!(output.status.success(), "{words}");
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(Pid::from_child(&self.0.0), signal).unwrap();
    }

    /// Plays [`TONE_HZ`] with an amplitude of a half, for good, with another program.
    pub fn play_tone(&self) -> Helper {
        let mut player = pacat("--playback", "--latency-msec=1000").stdin(Stdio::piped()).spawn().unwrap();
        let mut input = player.stdin.take().unwrap();
        let tone = crate::common::signals::sine(TONE_HZ, 0.5, RATE as usize);
        let tone: Vec<u8> = tone.iter().flat_map(|value| (*value as f32).to_le_bytes()).collect();
        let feed = move || while std::io::Write::write_all(&mut input, &tone).is_ok() {};
        std::thread::Builder::new().spawn(feed).unwrap();
        let ear = self.listen();
        until("the tone sounds", || ear.heard().iter().any(|value| *value > 0.4));
        Helper(player)
    }

    /// Records the monitor with another program.
    pub fn listen(&self) -> Ear {
        let mut recorder = pacat("--record", "--latency-msec=10");
        let mut recorder = recorder.arg("--device=t.monitor").stdout(Stdio::piped()).spawn().unwrap();
        let mut output = recorder.stdout.take().unwrap();
        let ear = Ear { pieces: Arc::default(), _recorder: Helper(recorder) };
        let pieces = ear.pieces.clone();
        let gather = move || {
            let mut piece = [0f32; Ear::PIECE];
            while output.read_exact(bytemuck::cast_slice_mut(&mut piece)).is_ok() {
                pieces.lock().push((Instant::now(), piece));
            }
        };
        std::thread::Builder::new().spawn(gather).unwrap();
        until("the monitor is heard", || !ear.pieces.lock().is_empty());
        ear
    }
}

fn pacat(direction: &str, latency: &str) -> Command {
    let mut command = Command::new("pacat");
    command.args([direction, latency, "--raw", "--format=float32le", "--rate=48000", "--channels=1"]);
    command
}

pub struct Ear {
    pieces: Arc<Mutex<Vec<Piece>>>,
    _recorder: Helper,
}

type Piece = (Instant, [f32; Ear::PIECE]);

impl Ear {
    const PIECE: usize = RATE as usize / 200;

    /// Both channels, mixed.
    pub fn heard(&self) -> Vec<f64> {
        self.pieces.lock().iter().flat_map(|(_, piece)| piece.map(f64::from)).collect()
    }

    pub fn time_of(&self, sample: usize) -> Instant {
        self.pieces.lock()[sample / Self::PIECE].0
    }

    /// Waits for a quarter of a second of silence.
    pub fn until_quiet(&self) -> Vec<f64> {
        let from = self.heard().len() + RATE as usize / 4;
        until("it is quiet", || {
            let heard = self.heard();
            heard.len() > from && heard.iter().rev().take(RATE as usize / 4).all(|value| *value == 0.0)
        });
        self.heard()
    }
}
