//! The structs of version 1. Users have files in this shape, so nothing here may ever change.
//!
//! A field with `=` is missing from some of those files. What version 1 stored and the migration
//! can derive is left out. Ranges are checked after the migration, and so only types are here.

use crate::console::description::{Checked, Readable, Reader};

/// Lists are bounded by the file's size alone.
const ANY_LENGTH: usize = usize::MAX;

macro_rules! frozen {
    (@read $from:expr) => { $from.read()? };
    (@read $from:expr, $default:expr) => { $from.or_else_use($default, |from| from.read())? };
    ($($name:ident { $($field:ident: $type:ty $(= $default:expr)?),* $(,)? })*) => {$(
        pub struct $name {
            $(pub $field: $type),*
        }

        impl Readable for $name {
            fn read(from: &Reader) -> Checked<Self> {
                Ok(Self { $($field: frozen!(@read from.key(stringify!($field)) $(, $default)?)),* })
            }
        }
    )*};
}

// The file's `rom`, and the `console`, `frozen` and `is_within_frame` of its `snapshot`.
frozen! {
    File { rom: RomIdentity, snapshot: Snapshot }
    RomIdentity { crc: u32, title: Text }
    Snapshot { console: Console, frozen: Vec<Patch>, is_within_frame: bool }
    Patch { space: Variant, address: u32, bytes: Vec<u8>, mask: Vec<u8> = Vec::new() }
    Console { cpu: M68000, hardware: Hardware }

    M68000 {
        general: [u32; 16],
        inactive_stack_pointer: u32,
        prefetch_address: u32,
        opcode: u16,
        prefetched: u16,
        flags: Flags,
        interrupt_mask: u8,
        supervisor: bool,
        trace: bool,
        activity: Variant,
    }
    Flags { result: i64, overflow: bool, carry: bool, extend: bool }

    Hardware {
        model: Model,
        frame: u64,
        clock: u64,
        work_ram: Bytes,
        cartridge: Cartridge,
        vdp: Vdp,
        z80: Z80Side,
        sound: Sound,
        ports: Ports,
        security_code: [u8; 4],
        locked_up_at: Option<u32>,
    }
    Model { region: Variant, pad: Variant, tmss: bool, tolerant: bool, ram_seed: Option<u64> }

    Cartridge { banks: [u8; 8], save: SaveChip }
    SaveRam { cells: Cells, mapped: bool, write_protected: bool }
    EepromBoard { chip: Eeprom, rom_selected: bool }
    Eeprom {
        cells: Cells,
        clock: bool,
        data_in: bool,
        pulling_data_low: bool,
        phase: Variant,
        pulses: u8,
        shift: u8,
        address: u16,
    }
    Cells { bytes: Bytes }

    Vdp {
        registers: VdpRegisters,
        vram: Bytes,
        cram: Bytes,
        vsram: Bytes,
        dma_bytes: u64,
        now: u64,
        beam: Beam,
        next_stage: NextStage,
        command: Command,
        fifo: Fifo,
        dma: Dma,
        interrupts: Interrupts,
        sprites: Sprites,
        scroll: ScrollLatches,
    }
    VdpRegisters { values: [u8; 24], debug: u16 }
    Beam {
        line: u16,
        line_start: u64,
        field_lines: u16,
        interlaced: bool,
        odd_field: bool,
        in_vertical_blank: bool,
        frame_ended_in_field: bool,
        frames_ended: u64,
        last_frame_end: u64,
        latched_counter: u16,
    }
    NextStage { stage: Variant, at: u64, frame_interrupt_on_line: bool }
    Command {
        code: u8,
        address: u32,
        written_address: u32,
        awaiting_second_word: bool,
        read_slots_owed: u8,
    }
    Fifo { entries: [FifoEntry; 4], next_in: u32, length: u8, half_written: bool }
    FifoEntry { code: u8, address: u32, value: u16, ready_at: u64 }
    Dma {
        requested: bool,
        bus_granted_at: u64,
        bus_released_at: u64,
        fill_primed: bool,
        copied_byte: Option<u8>,
    }
    Interrupts { line: Request, frame: Request, line_countdown: u8, z80_pulse: Ticks }
    Request { pending: bool, seen_from: u64 }
    Ticks { start: u64, end: u64 }
    Sprites {
        cache: Bytes,
        found: [u8; 20],
        found_count: u8,
        rows: [SpriteRow; 20],
        row_count: u8,
        mask_armed: bool,
        lost_slots: u64,
        lost_counted_to: u64,
        collided: bool,
        overflowed: bool,
    }
    SpriteRow { number: u8, x: u16, name: u16, cells: u8, pattern_row: u16, stride: u16 }
    ScrollLatches { horizontal: [u16; 2], vertical: [u16; 2] }

    Z80Side {
        cpu: Z80,
        ram: Bytes,
        bank: u16,
        bus_requested: bool,
        in_reset: bool,
        clock: u64,
        paused_at: u64,
        queued_since: Option<u64>,
        next_settlement: u64,
        stall_owed: u32,
        posted_writes: Vec<(u32, u8)>,
    }
    Z80 {
        bc: u16,
        ix: u16,
        de: u16,
        iy: u16,
        hl: u16,
        sp: u16,
        alternate_bc: u16,
        pc: u16,
        alternate_de: u16,
        wz: u16,
        alternate_hl: u16,
        alternate_af: u16,
        a: u8,
        i: u8,
        f: u8,
        refresh_count: u8,
        refresh_top_bit: u8,
        iff1: bool,
        iff2: bool,
        interrupt_mode: u8,
        aftermath: Variant,
    }

    Sound { fm: Fm, psg: Psg, mixed_until: u64 }
    Fm {
        channels: [Channel; 6],
        dac: Dac,
        lfo: Lfo,
        timer_a: Timer,
        timer_b: Timer,
        status_port: StatusPort,
        special_mode: Variant,
        separate_frequencies: [u16; 3],
        frequency_latches: [u8; 2],
        address: u16,
        reset_at: u64,
        latest: u64,
    }
    Channel {
        operators: [Operator; 4],
        frequency: u16,
        feedback_and_algorithm: u8,
        speakers: Speakers,
        position: u64,
        first_history: [i16; 2],
        second_history: i16,
    }
    Speakers { left: bool, right: bool }
    Operator {
        detune_and_multiple: u8,
        total_level: u8,
        shape: Shape,
        lfo_depths: u8,
        key: bool,
        phase: u32,
        envelope: Envelope,
    }
    Shape {
        scaling_and_attack: u8,
        tremolo_and_decay: u8,
        sustain_rate: u8,
        sustain_level_and_release: u8,
        ssg: u8,
    }
    Envelope { level: u16, stage: Variant, keyed: bool, flipped: bool }
    Dac { enabled: bool, level: i16, position: u64 }
    Lfo { control: u8, step: u8, next_step_at: u64, divider_origin: u64 }
    Timer { start_value: u16, run: Option<Run>, sets_flag: bool, flag: bool }
    Run { started: u64, overflow: u64 }
    StatusPort { busy_from: u64, busy_until: u64, last_read: u8, leaked_at: u64 }
    Psg {
        position: u64,
        dividers: [Divider; 4],
        tone_periods: [u16; 3],
        attenuations: [u8; 4],
        noise_control: u8,
        noise_shifter: u16,
        selected_register: u8,
    }
    Divider { remaining: u16, high: bool }

    Ports { ports: [Port; 3], pads: [Pad; 2] }
    Port { data: u8, control: u8, transmit: u8, serial_control: u8 }
    Pad { buttons: u16, select_high: bool, rises_at: Option<u64>, rising_edges: u8, last_rise: u64 }
}

// The file's `picture` and `last_frame`, and the `tracked` of its `snapshot`.
frozen! {
    Picture { width: u32, height: u32, rgb: Bytes }

    Tracked {
        stack: CallStack,
        polling: Polling,
        interrupted: Vec<(u64, Loop)>,
        has_waited: bool,
        idle_since: Option<u32>,
        z80_held_since: Option<u32>,
        running_dma: Option<(Transfer, u32)>,
        dma_bytes_before: u64,
        kdebug: KDebug,
        record: FrameRecord,
    }
    CallStack {
        calls: Vec<Call>,
        parked: Vec<Call>,
        task: Option<u64>,
        waits_seen: u8,
        coming_loop_depth: Option<u64> = None,
    }
    Call {
        callee: Callee,
        from: u32,
        started_at: u64,
        level: u16,
        in_user_mode: bool,
        shares_return: bool,
        has_return_probe: bool,
        is_wait: bool,
        interrupted_wait: bool,
        waits_seen: u8,
        span: Option<u16>,
    }
    Interrupt { level: u8, handler: u32 }
    Exception { vector: u8, handler: u32 }
    Task { at: u32, yielded: bool }

    Polling {
        current: Option<Loop>,
        on_trial: bool,
        turn: Turn,
        busy: Vec<Vec<u32>>,
        known_waits: Vec<Loop>,
    }
    Loop { head: u32, tail: u32, level: u16, is_straight: bool }
    Turn {
        since: u32,
        registers: [u32; 16],
        steps: u8,
        reads_memory: bool,
        reads_beam: bool,
        saw_vdp_at_work: bool,
        deciding: u16,
        counter: u16,
        counted: u16 = 0,
        conditions: u8 = 0,
        polled_value: Option<u16> = None,
        polled_local: Option<u16> = None,
    }
    KDebug { line: Vec<u8>, timer_start: Option<u64>, bracket_start: Option<u64> }

    FrameRecord {
        start: u64,
        length: u32,
        first_line: u16,
        last_line: u16,
        lag: bool,
        dma_bytes: u32,
        lowest_stack: Option<u32>,
        spans: Vec<Span>,
        labels: Vec<(u16, Text)>,
        states: Vec<(u32, Text)>,
        waits: Vec<Ticks>,
        dma: Vec<DmaSpan>,
        z80_holds: Vec<Ticks>,
        notes: Vec<Note>,
        previous_cut: Option<Cut> = None,
    }
    Span {
        callee: Callee,
        parent: Option<u16>,
        start: u32,
        end: u32,
        continued: bool,
        unfinished: bool,
        holds_main_loop: bool,
    }
    DmaSpan { transfer: Transfer, ticks: Ticks }
    Transfer {
        kind: Variant,
        source: u32,
        memory: Option<Variant>,
        destination: u32,
        increment: u32,
        length: u32,
    }
    Note { kind: Variant, scanline: u16, text: Text }
    Cut {
        loop_holder: Option<Callee>,
        callees: Vec<Callee>,
        is_labelled: bool,
        is_waiting: bool,
        has_state: bool = false,
    }
}

pub struct Bytes(pub Vec<u8>);

pub struct Text(pub String);

/// The name of an enum's variant that holds nothing, mostly as Rust spells it: `FrameInterrupt`.
pub struct Variant(pub String);

/// A variant that holds something is a map with its name as the one key.
pub enum SaveChip {
    None,
    Ram(SaveRam),
    Eeprom(EepromBoard),
}

pub enum Callee {
    Function(u32),
    Inlined(u32),
    Interrupt(Interrupt),
    Exception(Exception),
    Task(Task),
}

impl Readable for Bytes {
    fn read(from: &Reader) -> Checked<Self> {
        Ok(Self(from.bytes(0..=ANY_LENGTH)?.to_vec()))
    }
}

impl Readable for Text {
    fn read(from: &Reader) -> Checked<Self> {
        Ok(Self(from.text(ANY_LENGTH)?.to_owned()))
    }
}

impl Readable for Variant {
    fn read(from: &Reader) -> Checked<Self> {
        Ok(Self(from.text(ANY_LENGTH)?.to_owned()))
    }
}

impl Readable for SaveChip {
    fn read(from: &Reader) -> Checked<Self> {
        if from.key("Ram").is_present() {
            from.key("Ram").read().map(Self::Ram)
        } else if from.key("Eeprom").is_present() {
            from.key("Eeprom").read().map(Self::Eeprom)
        } else {
            from.one_of(&["None"]).map(|_| Self::None)
        }
    }
}

impl Readable for Callee {
    fn read(from: &Reader) -> Checked<Self> {
        if from.key("Inlined").is_present() {
            from.key("Inlined").read().map(Self::Inlined)
        } else if from.key("Interrupt").is_present() {
            from.key("Interrupt").read().map(Self::Interrupt)
        } else if from.key("Exception").is_present() {
            from.key("Exception").read().map(Self::Exception)
        } else if from.key("Task").is_present() {
            from.key("Task").read().map(Self::Task)
        } else {
            from.key("Function").read().map(Self::Function)
        }
    }
}

impl<T: Readable> Readable for Vec<T> {
    fn read(from: &Reader) -> Checked<Self> {
        from.list(ANY_LENGTH, T::read)
    }
}

impl<A: Readable, B: Readable> Readable for (A, B) {
    fn read(from: &Reader) -> Checked<Self> {
        from.list_length(2..=2)?;
        Ok((from.item(0).read()?, from.item(1).read()?))
    }
}
