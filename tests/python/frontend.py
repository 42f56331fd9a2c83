"""A small libretro frontend. Its numbers and layouts are from libretro.h, and not from the core's source."""

import ctypes as c

import numpy as np
from conftest import CORE

JOYPAD, MOUSE, LIGHT_GUN = 1, 2, 4
SAVE_RAM, SYSTEM_RAM = 0, 2


def struct_of(**fields):
    return type("Struct", (c.Structure,), {"_fields_": list(fields.items())})


GameInfo = struct_of(path=c.c_char_p, data=c.c_char_p, size=c.c_size_t, meta=c.c_char_p)
Geometry = struct_of(width=c.c_uint, height=c.c_uint, max_width=c.c_uint, max_height=c.c_uint, aspect=c.c_float)
AvInfo = struct_of(geometry=Geometry, fps=c.c_double, sample_rate=c.c_double)
Variable = struct_of(key=c.c_char_p, value=c.c_char_p)
Message = struct_of(text=c.c_char_p, frames=c.c_uint)
Description = struct_of(name=c.c_char_p, id=c.c_uint)
Controllers = struct_of(types=c.POINTER(Description), count=c.c_uint)
Area = struct_of(
    flags=c.c_uint64,
    ptr=c.c_void_p,
    offset=c.c_size_t,
    start=c.c_size_t,
    select=c.c_size_t,
    disconnect=c.c_size_t,
    len=c.c_size_t,
    addrspace=c.c_char_p,
)
MemoryMap = struct_of(areas=c.POINTER(Area), count=c.c_uint)


def bytes_at(address, length):
    return np.ctypeslib.as_array((c.c_uint8 * length).from_address(address))


class Frontend:
    def __init__(self):
        self.settings, self.input = {}, {}
        self.messages, self.sound, self.formats = [], [], []
        self.core = core = c.CDLL(str(CORE))
        for name in ("load_game", "serialize", "unserialize"):
            getattr(core, f"retro_{name}").restype = c.c_bool
        core.retro_get_memory_data.restype = c.c_void_p
        core.retro_get_memory_size.restype = core.retro_serialize_size.restype = c.c_size_t
        self.callbacks = {
            "environment": c.CFUNCTYPE(c.c_bool, c.c_uint, c.c_void_p)(self.answer),
            "video_refresh": c.CFUNCTYPE(None, c.c_void_p, c.c_uint, c.c_uint, c.c_size_t)(self.show),
            "audio_sample_batch": c.CFUNCTYPE(c.c_size_t, c.c_void_p, c.c_size_t)(self.play),
            # A callback may call the core again.
            "input_poll": c.CFUNCTYPE(None)(lambda: self.memory(SYSTEM_RAM) is None and None),
            "input_state": c.CFUNCTYPE(c.c_int16, *[c.c_uint] * 4)(
                lambda port, kind, _, id: self.input.get((port, kind, id), 0)
            ),
        }
        for name, callback in self.callbacks.items():
            getattr(core, f"retro_set_{name}")(callback)
        core.retro_init()

    def answer(self, request, data):
        match request:
            case 6:
                self.messages.append(Message.from_address(data).text.decode())
            case 10:
                return c.c_uint.from_address(data).value == 1
            case 15:
                asked = Variable.from_address(data)
                asked.value = self.settings.get(asked.key)
            case 32:
                self.formats.append(round(AvInfo.from_address(data).fps))
            case 35:
                port = Controllers.from_address(data)
                self.devices = {it.name.decode(): it.id for it in port.types[: port.count]}
            case 0x10024:
                found = MemoryMap.from_address(data)
                self.map = {it.start: bytes_at(it.ptr + it.offset, it.len) for it in found.areas[: found.count]}
            case _:
                return False
        return True

    def show(self, pixels, width, height, pitch):
        self.picture = bytes_at(pixels, height * pitch).reshape(height, -1, 4)[:, :width, 2::-1].copy()

    def play(self, samples, count):
        """It takes only some at a time, as a frontend may."""
        self.sound.append(c.string_at(samples, 4 * min(count, 500)))
        return min(count, 500)

    def load(self, rom):
        return self.core.retro_load_game(c.byref(GameInfo(None, rom, len(rom), None)))

    def run(self, frames):
        for _ in range(frames):
            self.core.retro_run()

    def format(self):
        info = AvInfo()
        self.core.retro_get_system_av_info(c.byref(info))
        return info

    def memory(self, kind):
        length = self.core.retro_get_memory_size(kind)
        return bytes_at(self.core.retro_get_memory_data(kind), length) if length else None

    def save(self):
        state = c.create_string_buffer(self.core.retro_serialize_size())
        assert self.core.retro_serialize(state, c.c_size_t(len(state)))
        return state.raw

    def restore(self, state):
        return self.core.retro_unserialize(state, c.c_size_t(len(state)))
