//! A film with its sound, encoded by the `ffmpeg` program.
//!
//! ffmpeg works in a folder of its own and never sees the clip's name, so no name can pass for an
//! option or a protocol, and a failure leaves no part of a file.

use super::film::{Film, SAMPLE_RATE_HZ};
use super::{Clip, ClipFormat, OnFrame};
use anyhow::{Result, anyhow, bail};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};

/// Video keeps colour at half its resolution, and this many keeps an interlaced picture's too.
const ROWS_PER_LINE: usize = 4;
const BYTES_PER_SAMPLE: u64 = 4;

/// It is ended if it is dropped before it has finished.
struct Ffmpeg(Child);

impl Ffmpeg {
    fn command() -> Command {
        let mut command = Command::new("ffmpeg");
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // Ctrl-C is ours to answer.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        command
    }

    fn start(command: &mut Command) -> Result<Self> {
        command.spawn().map(Self).map_err(|cause| {
            let cause = match cause.kind() {
                ErrorKind::NotFound => "is not on the PATH".into(),
                _ => format!("cannot be started: {cause}"),
            };
            anyhow!("a video needs ffmpeg, which {cause}; install it, or make a GIF or an APNG")
        })
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

pub(super) fn check_ffmpeg() -> Result<()> {
    Ffmpeg::start(Ffmpeg::command().arg("-version")).map(drop)
}

pub(super) fn write(
    clip: &Clip,
    format: ClipFormat,
    workroom: &Path,
    out: &mut dyn Write,
    on_frame: OnFrame,
) -> Result<()> {
    let sound_path = workroom.join("sound");
    let log_path = workroom.join("log");
    let video_path = workroom.join("video").with_extension(format.extension());
    let mut sound = File::create(&sound_path)?;
    let film = Film::measure(clip, Some(&mut sound), on_frame)?;
    sound.set_len(film.duration(film.pictures, SAMPLE_RATE_HZ) * BYTES_PER_SAMPLE)?;
    drop(sound);

    let mut command = Ffmpeg::command();
    command.args(input_options(&film).split_whitespace()).arg(as_url(&sound_path));
    command.args(output_options(&film, format).split_whitespace()).arg(as_url(&video_path));
    let mut ffmpeg = Ffmpeg::start(command.stdin(Stdio::piped()).stderr(File::create(&log_path)?))?;
    let mut pipe = ffmpeg.0.stdin.take().expect("it is piped");
    let mut has_hung_up = false;
    let shown = film.show(1, on_frame, |canvas, _| {
        Ok(pipe.write_all(canvas.pixels.as_flattened()).inspect_err(|_| has_hung_up = true)?)
    });
    if !has_hung_up {
        shown?;
    }
    drop(pipe);
    let status = ffmpeg.0.wait()?;
    if has_hung_up || !status.success() || !video_path.exists() {
        let log = String::from_utf8_lossy(&fs::read(&log_path)?).into_owned();
        let first_line = log.lines().map(str::trim).find(|line| !line.is_empty());
        let cause = first_line.map_or(status.to_string(), Into::into);
        bail!("ffmpeg failed ({cause}); try another kind of video, or make a GIF or an APNG");
    }
    io::copy(&mut File::open(&video_path)?, out)?;
    Ok(())
}

fn as_url(path: &Path) -> OsString {
    let mut url = OsString::from("file:");
    url.push(path);
    url
}

/// The sound's file follows them.
fn input_options(film: &Film) -> String {
    let [width, height] = film.shape.size();
    let rate = format!("{}/{}", film.ticks_per_second, film.ticks_per_picture);
    format!(
        "-nostdin -loglevel error \
         -f rawvideo -pixel_format rgb24 -video_size {width}x{height} -framerate {rate} -i pipe:0 \
         -f s16le -ar {SAMPLE_RATE_HZ} -ac 2 -i"
    )
}

/// The codecs are those that ffmpeg prefers for the format, since builds differ in which they have.
fn output_options(film: &Film, format: ClipFormat) -> String {
    let [width, height] = film.shape.television_size(ROWS_PER_LINE);
    let [columns, rows] = film.shape.size();
    let enlarged = columns * height / rows;
    let quality = match format {
        ClipFormat::Webm => "-crf 24 -b:v 0 -deadline realtime -cpu-used 6",
        ClipFormat::Mkv => "-crf 18 -preset veryfast",
        _ => "-crf 18 -preset veryfast -movflags +faststart",
    };
    format!(
        "-vf scale={enlarged}:{height}:flags=neighbor,format=rgb24,\
         scale={width}:{height}:flags=bilinear:out_color_matrix=bt709,format=yuv420p,setsar=1 \
         -colorspace bt709 -color_primaries bt709 -color_trc bt709 -b:a 192k {quality}"
    )
}
