//! Making files, with other programs or by hand, and reading them through the library.

use std::ops::Range;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use texscope::dsp::samples::decode;
use texscope::signal::settings::InputOptions;
use texscope::source::{self, ENDLESS, Growth, Info, Purpose};

use crate::common::program::Folder;
use crate::common::signals::{mix, noise, sine, write_wav};

/// All of a file, as the library reads it.
pub struct Read {
    pub info: Info,
    /// Interleaved.
    pub values: Vec<f64>,
    pub gaps: Vec<Range<u64>>,
    pub warnings: Vec<String>,
}

impl Read {
    pub fn detail(&self, name: &str) -> &str {
        self.info.details.iter().find(|(own, _)| own == name).map_or("", |(_, value)| value)
    }
}

#[track_caller]
pub fn read(path: &Path) -> Read {
    read_with(path, &InputOptions::default())
}

#[track_caller]
pub fn read_with(path: &Path, options: &InputOptions) -> Read {
    let recording = source::open(path.as_os_str(), options, Purpose::Window).unwrap();
    recording.wait(ENDLESS, Duration::from_secs(60));
    let (info, extent) = (recording.info().clone(), recording.extent());
    assert_eq!(extent.growth, Growth::Complete, "{path:?}");
    let mut bytes = vec![0; extent.samples.end as usize * info.layout.stride()];
    recording.read_at(0, &mut bytes).unwrap();
    let mut values = vec![0.0; bytes.len() / info.layout.format.encoding.bytes()];
    decode(info.layout.format, &bytes, &mut values);
    Read { info, values, gaps: recording.gaps(extent.samples), warnings: recording.warnings() }
}

#[track_caller]
pub fn refusal(path: &Path) -> String {
    let opened = source::open(path.as_os_str(), &InputOptions::default(), Purpose::Command);
    format!("{:#}", opened.err().unwrap_or_else(|| panic!("{path:?} opened")))
}

/// Runs a line of another program in the folder, and returns what it prints.
#[track_caller]
pub fn tool(folder: &Folder, line: &str) -> Vec<u8> {
    let words = shlex::split(line).unwrap();
    let output = Command::new(&words[0]).args(&words[1..]).current_dir(folder.path("")).output();
    let output = output.unwrap_or_else(|error| panic!("these tests need {}: {error}", words[0]));
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

#[track_caller]
pub fn ffmpeg(folder: &Folder, arguments: &str) -> Vec<u8> {
    tool(folder, &format!("ffmpeg -nostdin -v error -y {arguments}"))
}

/// The interleaved values of a file, as FFmpeg decodes it.
#[track_caller]
pub fn by_ffmpeg(folder: &Folder, name: &str) -> Vec<f64> {
    let bytes = ffmpeg(folder, &format!("-i {name} -f f64le -"));
    bytes.as_chunks().0.iter().map(|value| f64::from_le_bytes(*value)).collect()
}

/// Writes `in.wav`: a tone in noise, which never repeats, so a shift of one sample shows.
pub fn original(folder: &Folder, format: &str, channels: u16, samples: usize) -> Vec<f64> {
    let len = samples * usize::from(channels);
    write_wav(&folder.path("in.wav"), format, channels, &mix(&sine(440.0, 0.3, len), &noise(7, len, 0.05)))
}

#[track_caller]
pub fn assert_close(got: &[f64], want: &[f64], tolerance: f64, what: &str) {
    assert_eq!(got.len(), want.len(), "the length of {what}");
    let wrong = got.iter().zip(want).position(|(got, want)| (got - want).abs() > tolerance);
    assert_eq!(wrong.map(|index| (index, got[index], want[index])), None, "{what}");
}

pub fn chunk(id: &[u8; 4], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body, &[0][..body.len() % 2]].concat()
}

pub fn format_chunk(channels: u16, rate: u32, bytes: u16, bits: u16) -> Vec<u8> {
    let stride = channels * bytes;
    let rates = [rate, rate * u32::from(stride)].map(u32::to_le_bytes).concat();
    let [start, end] = [[1, channels], [stride, bits]].map(|pair| pair.map(u16::to_le_bytes).concat());
    chunk(b"fmt ", &[start, rates, end].concat())
}

pub fn riff(chunks: &[Vec<u8>]) -> Vec<u8> {
    chunk(b"RIFF", &[b"WAVE".to_vec(), chunks.concat()].concat())
}

/// Writes a file in the folder, and reads it.
#[track_caller]
pub fn read_bytes(folder: &Folder, name: &str, bytes: &[u8]) -> Read {
    std::fs::write(folder.path(name), bytes).unwrap();
    read(&folder.path(name))
}

pub fn bytes_of(folder: &Folder, name: &str) -> Vec<u8> {
    std::fs::read(folder.path(name)).unwrap()
}

/// Runs a line of the shell in which `texscope` is the program, and returns all that it says, and then its status.
pub fn in_shell(folder: &Folder, line: &str) -> String {
    let program = folder.command("").get_program().to_str().unwrap().to_owned();
    let script = format!("{} 2>&1; echo status $?", line.replace("texscope", "\"$0\""));
    String::from_utf8(tool(folder, &shlex::try_join(["sh", "-c", &script, &program]).unwrap())).unwrap()
}
