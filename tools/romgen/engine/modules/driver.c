/* The 68000's side of the Z80's sound driver, which plays VGM music and sampled effects. What is
 * playing is worked out here by counting frames, so a game never depends on the Z80's timing. */
#include "../engine.h"

#define Z80_RAM ((volatile u8 *)0xA00000)
enum { QUEUE_HEAD_AT = 0x40, QUEUE_TAIL_AT = 0x41, QUEUE_AT = 0x1000, FULLEST_QUEUE = 240 };
/* In the order of the driver's table. */
enum {
    SEND_FM,
    SEND_FM_2,
    SEND_BORROW_PSG,
    SEND_GIVE_BACK_PSG,
    SEND_EFFECT_1,
    SEND_EFFECT_2,
    SEND_PLAY_SONG,
    SEND_STOP_SONG,
    SEND_FADE_SONG,
    SEND_PAUSE_SONG,
    SEND_RESUME_SONG
};
enum { SAMPLE_CHANNELS = 2 };
/* How much of a frame a block of 64 samples lasts, in 65536ths. */
enum { NTSC_BLOCK_FRAMES = 18874, PAL_BLOCK_FRAMES = 15798 };

typedef struct {
    const Sound *volatile sound;
    volatile u8 is_changed;
    /* Both by driver_clock. */
    u32 started_at, ends_at;
} SampleChannel;

volatile u8 driver_holds, driver_samples_wanted;
/* A bit for each channel that an effect has taken from the song. */
u8 driver_borrowed_psg;
/* In frames. */
u32 driver_clock;
static SampleChannel sample_channels[SAMPLE_CHANNELS];
/* The tail is as it was last read. */
static u8 queue_head, shown_queue_head, queue_tail;

static void take_z80_bus(void)
{
    Z80_BUS_REQUEST = 0x100;
    while (Z80_BUS_REQUEST & 0x100) {
    }
}

/* The caller holds the Z80's bus. */
void driver_load(void)
{
    for (u16 at = 0; at < driver_program_length; at++) Z80_RAM[at] = driver_program[at];
    Z80_RESET_LINE = 0;
    Z80_BUS_REQUEST = 0;
    for (u16 delay = 0; delay < 32; delay++) __asm__ volatile("nop");
    Z80_RESET_LINE = 0x100;
}

u16 driver_reads_upper_half(void)
{
    extern const u8 __data_image[];
    return (u32)__data_image > 0x200000;
}

static APART void wait_for_queue(void)
{
    for (;;) {
        take_z80_bus();
        queue_tail = Z80_RAM[QUEUE_TAIL_AT];
        Z80_BUS_REQUEST = 0;
        if ((u8)(shown_queue_head - queue_tail) <= FULLEST_QUEUE) return;
        for (u16 delay = 0; delay < 16; delay++) __asm__ volatile("nop");
    }
}

/* Adds `count` of three bytes to the queue, and shows the Z80 the command if they end it. The Z80
 * stands still while its bus is held, so a longer command is sent in parts. */
INLINE void put_in_queue(u8 first, u8 second, u8 third, u8 count, u16 ends_command)
{
    u8 shown = shown_queue_head;
    if (RARELY((u8)(shown - queue_tail) > FULLEST_QUEUE)) wait_for_queue();
    u16 at = queue_head;
    queue_head += count;
    if (ends_command) shown = shown_queue_head = queue_head;
    __asm__ volatile("move.w #0x100, (%[request])\n"
                     "1: btst #0, (%[request])\n bne.s 1b\n"
                     "move.b %[first], (%[queue],%[at].w)\n addq.b #1, %[at]\n"
                     "move.b %[second], (%[queue],%[at].w)\n addq.b #1, %[at]\n"
                     "move.b %[third], (%[queue],%[at].w)\n"
                     "move.b %[shown], %c[head](%[queue])\n"
                     "move.w #0, (%[request])"
                     : [at] "+&d"(at)
                     : [first] "dm"(first), [second] "dm"(second), [third] "dm"(third),
                       [shown] "d"(shown), [request] "a"(&Z80_BUS_REQUEST),
                       [queue] "a"(Z80_RAM + QUEUE_AT), [head] "n"(QUEUE_HEAD_AT - QUEUE_AT)
                     : "cc", "memory");
}

static APART void begin_command(u8 first, u8 second, u8 third)
{
    put_in_queue(first, second, third, 3, 0);
}
static APART void end_command(u8 count, u8 first, u8 second, u8 third)
{
    put_in_queue(first, second, third, count, 1);
}

void driver_write_fm(u16 part, u8 address, u8 value)
{
    put_in_queue(SEND_FM + part, address, value, 3, 1);
}

void driver_write_psg(u8 first, u8 second)
{
    driver_borrowed_psg |= 1 << (first >> 5 & 3);
    end_command(3, SEND_BORROW_PSG, first, second);
}

void driver_give_back_psg(u16 channels)
{
    for (u16 channel = 0; channel < 4; channel++) {
        if (channels >> channel & 1) end_command(2, SEND_GIVE_BACK_PSG, 0x80 | channel << 5, 0);
    }
    driver_borrowed_psg &= ~channels;
}

void driver_change_song(const DriverSong *song, u8 attenuation)
{
    end_command(1, SEND_STOP_SONG, 0, 0);
    if (!song) return;
    driver_fade_song(attenuation);
    u32 tick = song->tick_lengths[CONSOLE_IS_PAL];
    u16 base = (u32)song->pages >> 8, first = base + song->first_page;
    begin_command(SEND_PLAY_SONG, tick, tick >> 8);
    begin_command(tick >> 16, base, base >> 8);
    end_command(2, first, first >> 8, 0);
}

void driver_fade_song(u8 attenuation) { end_command(2, SEND_FADE_SONG, attenuation, 0); }
void driver_pause_song(u16 is_paused) { end_command(1, SEND_RESUME_SONG - is_paused, 0, 0); }

/* A free channel ranks lowest. */
static s16 rank_of_channel(const SampleChannel *channel)
{
    return channel->sound && channel->ends_at > driver_clock ? channel->sound->priority : -1;
}

void driver_play_sample(const Sound *sound)
{
    SampleChannel *first = sample_channels, *second = first + 1;
    /* Twice in one frame would only be twice as loud. */
    if ((first->is_changed && first->sound == sound) ||
        (second->is_changed && second->sound == sound))
        return;
    s16 first_rank = rank_of_channel(first), second_rank = rank_of_channel(second);
    if (sound->priority < lesser(first_rank, second_rank)) return;
    u16 takes_first = first_rank == second_rank ? first->started_at <= second->started_at
                                                : first_rank < second_rank;
    SampleChannel *channel = takes_first ? first : second;
    u16 frames_per_block = CONSOLE_IS_PAL ? PAL_BLOCK_FRAMES : NTSC_BLOCK_FRAMES;
    channel->started_at = driver_clock;
    channel->ends_at = driver_clock + 1 + ((u32)sound->length * frames_per_block >> 16);
    channel->sound = sound;
    channel->is_changed = 1;
    driver_samples_wanted = 1;
    sound_has_work = 1;
}

void driver_stop_samples(void)
{
    for (u16 index = 0; index < SAMPLE_CHANNELS; index++)
        sample_channels[index].sound = NULL, sample_channels[index].is_changed = 1;
    driver_samples_wanted = 1;
}

void driver_send_samples(void)
{
    driver_samples_wanted = 0;
    for (u16 index = 0; index < SAMPLE_CHANNELS; index++) {
        SampleChannel *channel = &sample_channels[index];
        if (!channel->is_changed) continue;
        channel->is_changed = 0;
        const Sound *sound = channel->sound;
        u32 at = sound ? (u32)sound->steps : 0;
        u16 blocks = sound ? sound->length : 0;
        begin_command(SEND_EFFECT_1 + index, at, at >> 8);
        end_command(3, at >> 16, blocks, blocks >> 8);
    }
}
