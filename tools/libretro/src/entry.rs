//! The functions that a frontend calls, and our calls back to it. All `unsafe` code is here.
//!
//! Its safety rests on libretro's contract: a pointer that the frontend passes is null or valid for the
//! length that comes with it, and a callback stays valid until it is replaced. No lock is held during a
//! callback, which may call us again, and no panic leaves [`guarded`].

#![allow(unsafe_code, reason = "this is the C boundary")]

use crate::abi::{self, Request};
use crate::game::{FormatChange, Game, WORK_RAM_START};
use crate::input::{DEVICES, Hand, PAD_BUTTONS};
use crate::settings::{SETTINGS, options_from};
use megascope::{Emulator, Pad};
use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_uint, c_void};
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::{from_mut, null, null_mut};
use std::slice;
use std::sync::{Mutex, MutexGuard, PoisonError};

const MESSAGE_FRAMES: c_uint = 300;
const USUAL_DEVICES: [c_uint; 2] = [abi::JOYPAD; 2];

#[derive(Clone, Copy)]
struct Frontend {
    environment: Option<abi::Environment>,
    show_video: Option<abi::ShowVideo>,
    play_samples: Option<abi::PlaySamples>,
    poll_input: Option<abi::PollInput>,
    read_input: Option<abi::ReadInput>,
    /// It may choose them before it loads a game.
    devices: [c_uint; 2],
}

static FRONTEND: Mutex<Frontend> = Mutex::new(Frontend {
    environment: None,
    show_video: None,
    play_samples: None,
    poll_input: None,
    read_input: None,
    devices: USUAL_DEVICES,
});

/// After a panic it stays, since the frontend still has pointers to its memory, and a save to store.
static GAME: Mutex<Option<Game>> = Mutex::new(None);

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn frontend() -> Frontend {
    *locked(&FRONTEND)
}

/// # Safety
///
/// `data` must be what libretro specifies for the request.
unsafe fn ask<T: ?Sized>(request: Request, data: &mut T) -> bool {
    // SAFETY: the caller vouches for the data.
    frontend()
        .environment
        .is_some_and(|ask| unsafe { ask(request as c_uint, from_mut(data).cast()) })
}

/// In the frontend's log, and on its screen.
fn tell(text: &str) {
    let text = CString::new(format!("Megascope: {}", text.replace(char::is_control, " ")))
        .unwrap_or_default();
    let mut log: Option<abi::Log> = None;
    // SAFETY: the log's interface is one function pointer, and the text goes in as an argument.
    unsafe {
        if let (true, Some(log)) = (ask(Request::GetLog, &mut log), log) {
            log(abi::LOG_WARNING, c"%s\n".as_ptr(), text.as_ptr());
        }
        ask(
            Request::ShowMessage,
            &mut abi::Message { text: text.as_ptr(), frames: MESSAGE_FRAMES },
        );
    }
}

fn guarded<T: Default>(work: impl FnOnce() -> T) -> T {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        tell("the emulator has failed; please report this, with the ROM");
        // SAFETY: this request has no data.
        unsafe { ask(Request::ShutDown, &mut ()) };
        T::default()
    })
}

/// `None` without a game, and after a panic.
fn with_game<T>(work: impl FnOnce(&mut Game) -> T) -> Option<T> {
    guarded(|| {
        let (result, messages) =
            GAME.lock().ok()?.as_mut().map(|it| (work(it), it.take_messages()))?;
        messages.iter().for_each(|message| tell(message));
        Some(result)
    })
}

fn succeeds(work: impl FnOnce(&mut Game) -> Result<(), String>) -> bool {
    with_game(work).is_some_and(|outcome| outcome.inspect_err(|cause| tell(cause)).is_ok())
}

/// # Safety
///
/// It must be null or a C string.
unsafe fn text_at(text: *const c_char) -> Option<String> {
    // SAFETY: the caller vouches for it.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned())
}

fn setting(key: &CStr) -> Option<String> {
    let mut asked = abi::Setting { key: key.as_ptr(), value: null() };
    // SAFETY: the frontend sets the value to null or to a string.
    unsafe { ask(Request::GetSetting, &mut asked).then(|| text_at(asked.value))? }
}

/// A frontend may keep the pointer to a port's devices, so those few bytes are never freed.
fn describe_settings_and_devices() {
    let settings = SETTINGS.iter().map(|(key, value)| (key.as_ptr(), value.as_ptr()));
    let mut settings: Vec<_> = settings
        .chain([(null(), null())])
        .map(|(key, value)| abi::Setting { key, value })
        .collect();
    let names = DEVICES.map(|(id, name, _)| abi::DeviceName { name: name.as_ptr(), id });
    let devices = Box::leak(Box::new(names)).as_ptr();
    let count_in = |port| if port < USUAL_DEVICES.len() { DEVICES.len() as c_uint } else { 1 };
    let ports =
        (0..Pad::ALL.len()).map(|port| abi::DevicesOfPort { devices, count: count_in(port) });
    let mut ports: Vec<_> =
        ports.chain([abi::DevicesOfPort { devices: null(), count: 0 }]).collect();
    // SAFETY: each list ends with an entry of zeros.
    unsafe {
        ask(Request::ListSettings, &mut settings[..]);
        ask(Request::ListDevices, &mut ports[..]);
    }
}

fn describe_buttons() {
    let name = |port, id, name| abi::InputName { port, device: abi::JOYPAD, index: 0, id, name };
    let of_port = |port| (0..).zip(PAD_BUTTONS).map(move |(id, it)| name(port, id, it.1.as_ptr()));
    let names = (0..Pad::ALL.len() as c_uint).flat_map(of_port);
    let mut names: Vec<_> = names.chain([name(0, 0, null())]).collect();
    // SAFETY: the list ends with an entry that has no name.
    unsafe { ask(Request::NameInputs, &mut names[..]) };
}

fn pointer_to(shared: &[Cell<u8>]) -> *mut c_void {
    if shared.is_empty() { null_mut() } else { shared.as_ptr().cast_mut().cast() }
}

/// Achievements look for work RAM at its own address, and for the save at 0.
fn memory_areas(game: &Game) -> Vec<abi::MemoryArea> {
    let area = |flags, start, shared: &[Cell<u8>]| {
        Some(abi::MemoryArea {
            flags,
            bytes: pointer_to(shared),
            offset: 0,
            start,
            select: 0,
            disconnect: 0,
            // Without `select`, it must be a power of two.
            length: 1 << shared.len().checked_ilog2()?,
            address_space: null(),
        })
    };
    let work_ram = area(abi::IS_SYSTEM_RAM, WORK_RAM_START as usize, game.work_ram());
    work_ram.into_iter().chain(area(abi::IS_SAVE_RAM, 0, game.battery())).collect()
}

/// # Safety
///
/// Its pointers must be as libretro specifies.
unsafe fn load(info: &abi::GameInfo) -> Result<(), String> {
    let mut format = abi::XRGB8888;
    // SAFETY: the request takes a format's number.
    if !unsafe { ask(Request::SetPixelFormat, &mut format) } {
        return Err("this frontend cannot show 32-bit pictures; use another".into());
    }
    let options = options_from(setting);
    // SAFETY: the caller vouches for the path and the data.
    let emulator = unsafe {
        match info.data.is_null() {
            true => Emulator::open(text_at(info.path).unwrap_or_default(), &options),
            false => {
                Emulator::from_bytes(slice::from_raw_parts(info.data.cast(), info.size), &options)
            }
        }
    };
    let game = Game::new(emulator.map_err(|error| error.to_string())?, frontend().devices);
    let areas = memory_areas(&game);
    *locked(&GAME) = Some(game);
    GAME.clear_poison();
    describe_buttons();
    // SAFETY: the areas lie on the heap, where they stay until the game is unloaded.
    unsafe {
        ask(
            Request::SetMemoryMap,
            &mut abi::MemoryMap { areas: areas.as_ptr(), count: areas.len() as c_uint },
        );
        ask(Request::SupportAchievements, &mut true);
    }
    Ok(())
}

fn run_frame() -> Option<()> {
    let Frontend { show_video, play_samples, poll_input, read_input, .. } = frontend();
    // SAFETY: it takes no arguments.
    poll_input.inspect(|poll| unsafe { poll() });
    // SAFETY: it takes only numbers.
    let read = |port, device, id| read_input.map_or(0, |read| unsafe { read(port, device, 0, id) });
    let controllers = (0..).zip(with_game(|game| game.controllers())?);
    let hands: Vec<_> =
        controllers.map(|(port, it)| Hand::read(it, |device, id| read(port, device, id))).collect();
    let (mut frame, video) = with_game(|game| (game.run_frame(&hands), game.video().as_ptr()))?;
    let abi::Geometry { width, height, .. } = frame.format.geometry;
    // SAFETY: the geometry comes first in the format, so that serves both requests. The picture and
    // the samples have the sizes that are passed with them.
    unsafe {
        match frame.change {
            Some(FormatChange::Timing) => ask(Request::SetTimingAndGeometry, &mut frame.format),
            Some(FormatChange::Geometry) => ask(Request::SetGeometry, &mut frame.format),
            None => true,
        };
        show_video
            .inspect(|show| show(video.cast(), width, height, width as usize * size_of::<u32>()));
        let mut samples = &frame.samples[..];
        while !samples.is_empty() {
            let taken = play_samples?(samples.as_ptr().cast(), samples.len());
            samples = samples.get(taken..).filter(|_| taken > 0)?;
        }
    }
    Some(())
}

fn memory(kind: c_uint) -> (*mut c_void, usize) {
    let game = locked(&GAME);
    match (game.as_ref(), kind) {
        (Some(game), abi::SYSTEM_RAM) => (pointer_to(game.work_ram()), game.work_ram().len()),
        (Some(game), abi::SAVE_RAM) => {
            (pointer_to(game.battery()), game.battery_worth_keeping().len())
        }
        _ => (null_mut(), 0),
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_api_version() -> c_uint {
    abi::API_VERSION
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_system_info(info: Option<&mut MaybeUninit<abi::SystemInfo>>) {
    const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "\0");
    if let Some(info) = info {
        info.write(abi::SystemInfo {
            name: c"Megascope".as_ptr(),
            version: VERSION.as_ptr().cast(),
            extensions: c"md|gen|bin|smd|68k|elf".as_ptr(),
            needs_path: false,
            keeps_archives: false,
        });
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_system_av_info(info: Option<&mut MaybeUninit<abi::TimingAndGeometry>>) {
    if let Some(info) = info {
        info.write(with_game(Game::format).unwrap_or_default());
    }
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_environment(callback: Option<abi::Environment>) {
    locked(&FRONTEND).environment = callback;
    guarded(describe_settings_and_devices);
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_video_refresh(callback: Option<abi::ShowVideo>) {
    locked(&FRONTEND).show_video = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample(_: Option<abi::PlaySample>) {}

#[unsafe(no_mangle)]
extern "C" fn retro_set_audio_sample_batch(callback: Option<abi::PlaySamples>) {
    locked(&FRONTEND).play_samples = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_poll(callback: Option<abi::PollInput>) {
    locked(&FRONTEND).poll_input = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_input_state(callback: Option<abi::ReadInput>) {
    locked(&FRONTEND).read_input = callback;
}

#[unsafe(no_mangle)]
extern "C" fn retro_init() {}

#[unsafe(no_mangle)]
extern "C" fn retro_deinit() {
    retro_unload_game();
    locked(&FRONTEND).devices = USUAL_DEVICES;
}

#[unsafe(no_mangle)]
extern "C" fn retro_set_controller_port_device(port: c_uint, device: c_uint) {
    if let Some(chosen) = locked(&FRONTEND).devices.get_mut(port as usize) {
        *chosen = device;
    }
    let devices = frontend().devices;
    with_game(|game| game.plug(devices));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_load_game(info: Option<&abi::GameInfo>) -> bool {
    // SAFETY: libretro's contract.
    guarded(|| info.is_some_and(|it| unsafe { load(it) }.inspect_err(|cause| tell(cause)).is_ok()))
}

#[unsafe(no_mangle)]
extern "C" fn retro_load_game_special(_: c_uint, _: *const abi::GameInfo, _: usize) -> bool {
    false
}

#[unsafe(no_mangle)]
extern "C" fn retro_unload_game() {
    guarded(|| *locked(&GAME) = None);
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_region() -> c_uint {
    if with_game(|game| game.is_pal()) == Some(true) { abi::PAL } else { abi::NTSC }
}

#[unsafe(no_mangle)]
extern "C" fn retro_reset() {
    with_game(Game::press_reset);
}

#[unsafe(no_mangle)]
extern "C" fn retro_run() {
    guarded(run_frame);
}

#[unsafe(no_mangle)]
extern "C" fn retro_serialize_size() -> usize {
    with_game(|game| game.state_size()).unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_serialize(data: *mut c_void, size: usize) -> bool {
    if data.is_null() {
        return false;
    }
    // SAFETY: libretro's contract. The bytes may be uninitialised until they are cleared.
    let out = unsafe {
        data.write_bytes(0, size);
        slice::from_raw_parts_mut(data.cast(), size)
    };
    succeeds(|game| game.save_state(out))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_unserialize(data: *const c_void, size: usize) -> bool {
    // SAFETY: libretro's contract.
    !data.is_null()
        && succeeds(|game| game.load_state(unsafe { slice::from_raw_parts(data.cast(), size) }))
}

#[unsafe(no_mangle)]
extern "C" fn retro_cheat_reset() {
    succeeds(Game::clear_cheats);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn retro_cheat_set(index: c_uint, is_on: bool, code: *const c_char) {
    // SAFETY: libretro's contract.
    succeeds(|game| game.set_cheat(index, unsafe { text_at(code) }.filter(|_| is_on)));
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_data(kind: c_uint) -> *mut c_void {
    memory(kind).0
}

#[unsafe(no_mangle)]
extern "C" fn retro_get_memory_size(kind: c_uint) -> usize {
    memory(kind).1
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_stops_the_game_and_leaves_its_memory() {
        let rom = include_bytes!("../../../test-roms/hardware/save-ram.bin");
        let emulator = Emulator::from_bytes(rom, &Default::default()).unwrap();
        *locked(&GAME) = Some(Game::new(emulator, USUAL_DEVICES));
        (0..30).for_each(|_| retro_run());
        let save = memory(abi::SAVE_RAM);
        assert!(save.1 > 0 && retro_serialize_size() > 0);

        assert_eq!(with_game(|_| -> u8 { panic!("as a bug would") }), None);
        retro_run();
        assert_eq!((memory(abi::SAVE_RAM), retro_serialize_size()), (save, 0));
    }
}
