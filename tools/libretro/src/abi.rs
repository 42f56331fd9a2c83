//! The part of libretro's interface that this core uses. The crates for it are either abandoned or
//! need Clang to build.

use std::ffi::{c_char, c_uint, c_void};

pub const API_VERSION: c_uint = 1;

const EXPERIMENTAL: c_uint = 0x1_0000;

/// What a core can ask of its frontend.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Request {
    ShowMessage = 6,
    ShutDown = 7,
    SetPixelFormat = 10,
    NameInputs = 11,
    GetSetting = 15,
    ListSettings = 16,
    GetLog = 27,
    SetTimingAndGeometry = 32,
    ListDevices = 35,
    SetMemoryMap = 36 | EXPERIMENTAL,
    SetGeometry = 37,
    SupportAchievements = 42 | EXPERIMENTAL,
}

pub const XRGB8888: c_uint = 1;
pub const LOG_WARNING: c_uint = 2;
pub const NTSC: c_uint = 0;
pub const PAL: c_uint = 1;

pub const SAVE_RAM: c_uint = 0;
pub const SYSTEM_RAM: c_uint = 2;
pub const IS_SYSTEM_RAM: u64 = 1 << 2;
pub const IS_SAVE_RAM: u64 = 1 << 3;

pub const NO_DEVICE: c_uint = 0;
pub const JOYPAD: c_uint = 1;
pub const MOUSE: c_uint = 2;
pub const LIGHT_GUN: c_uint = 4;

pub const fn variant_of(device: c_uint, number: c_uint) -> c_uint {
    (number + 1) << 8 | device
}

pub type Environment = unsafe extern "C" fn(c_uint, *mut c_void) -> bool;
pub type ShowVideo = unsafe extern "C" fn(*const c_void, c_uint, c_uint, usize);
pub type PlaySample = unsafe extern "C" fn(i16, i16);
pub type PlaySamples = unsafe extern "C" fn(*const i16, usize) -> usize;
pub type PollInput = unsafe extern "C" fn();
pub type ReadInput = unsafe extern "C" fn(c_uint, c_uint, c_uint, c_uint) -> i16;
pub type Log = unsafe extern "C" fn(c_uint, *const c_char, ...);

#[repr(C)]
pub struct SystemInfo {
    pub name: *const c_char,
    pub version: *const c_char,
    pub extensions: *const c_char,
    pub needs_path: bool,
    pub keeps_archives: bool,
}

#[repr(C)]
pub struct GameInfo {
    pub path: *const c_char,
    pub data: *const c_void,
    pub size: usize,
    pub meta: *const c_char,
}

#[derive(Clone, Copy, Default, PartialEq)]
#[repr(C)]
pub struct Geometry {
    pub width: c_uint,
    pub height: c_uint,
    pub most_width: c_uint,
    pub most_height: c_uint,
    pub aspect_ratio: f32,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct TimingAndGeometry {
    pub geometry: Geometry,
    pub frames_per_second: f64,
    pub sample_rate: f64,
}

#[repr(C)]
pub struct Setting {
    pub key: *const c_char,
    pub value: *const c_char,
}

#[repr(C)]
pub struct Message {
    pub text: *const c_char,
    pub frames: c_uint,
}

#[repr(C)]
pub struct InputName {
    pub port: c_uint,
    pub device: c_uint,
    pub index: c_uint,
    pub id: c_uint,
    pub name: *const c_char,
}

#[repr(C)]
pub struct DeviceName {
    pub name: *const c_char,
    pub id: c_uint,
}

#[repr(C)]
pub struct DevicesOfPort {
    pub devices: *const DeviceName,
    pub count: c_uint,
}

#[repr(C)]
pub struct MemoryArea {
    pub flags: u64,
    pub bytes: *mut c_void,
    pub offset: usize,
    pub start: usize,
    pub select: usize,
    pub disconnect: usize,
    pub length: usize,
    pub address_space: *const c_char,
}

#[repr(C)]
pub struct MemoryMap {
    pub areas: *const MemoryArea,
    pub count: c_uint,
}
