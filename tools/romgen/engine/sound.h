/* Music and sound effects. */
#pragma once

/* A step of a tune is a note from 1, or one of these. */
enum { NOTE_HOLD = 0, NOTE_REST = 255 };
typedef enum __attribute__((packed)) { BASS, BELL, BRASS, FLUTE, PAD, PLUCK, DRUMS } Instrument;
typedef struct {
    Instrument instrument;
    u16 length;
    const u8 *steps;
} Voice;
/* A VGM file as the Z80 plays it. Each pair is for 60 Hz and for 50 Hz. */
typedef struct {
    const u8 *pages;
    u16 first_page;
    /* In 256ths of a sample. */
    u32 tick_lengths[2];
    /* 0 for a song that loops. */
    u32 frames[2];
} DriverSong;
/* It has voices or a song. */
typedef struct {
    u16 steps_per_minute, voice_count;
    const Voice *voices;
    const DriverSong *song;
} Music;
/* With a period of 0 it is sampled, and its steps are blocks of 64 samples. */
typedef struct {
    u8 noise, period;
    u16 length;
    const u8 *steps;
    u8 priority;
} Sound;

void set_up_sound(void), play_sound(const Sound *sound), stop_all_sounds(void);
/* NULL stops the music. */
void play_music(const Music *music), play_music_fading(const Music *music, s16 frames);
void set_music_paused(u16 is_paused);
/* From `play music` until the tune ends, is paused or has been stopped, its fade included. */
u16 music_is_playing(void);
extern volatile u8 sound_has_work;
void do_sound_work(void);

#define CONSOLE_IS_PAL (*(volatile u8 *)0xA10001 >> 6 & 1)
#define Z80_BUS_REQUEST (*(volatile u16 *)0xA11100)
#define Z80_RESET_LINE (*(volatile u16 *)0xA11200)

/* modules/driver.c. Only the vertical interrupt may call those that send the Z80 a command. */
extern const u8 *const driver_program;
extern const u16 driver_program_length;
extern volatile u8 driver_holds, driver_samples_wanted;
extern u8 driver_borrowed_psg;
extern u32 driver_clock;
void driver_load(void), driver_play_sample(const Sound *sound), driver_stop_samples(void);
void driver_send_samples(void), driver_write_fm(u16 part, u8 address, u8 value);
void driver_write_psg(u8 first, u8 second), driver_give_back_psg(u16 channels);
void driver_change_song(const DriverSong *song, u8 attenuation);
void driver_fade_song(u8 attenuation), driver_pause_song(u16 is_paused);
u16 driver_reads_upper_half(void);

/* The vertical interrupt calls this in every frame, after its transfers. */
INLINE void advance_sound(void)
{
    if (USES_DRIVER) driver_clock++;
    if (sound_has_work) do_sound_work();
}

/* Lets the Z80 use the 68000's bus, or not: what decides is an instruction of the driver's. Gives
 * whether it is in the middle of such work. */
INLINE u8 driver_set_gate(u16 is_open)
{
    volatile u16 *request = &Z80_BUS_REQUEST;
    __asm__("" : "+a"(request));
    *request = 0x100;
    __asm__ volatile("1: btst #0, (%0)\n bne.s 1b" : : "a"(request) : "cc", "memory");
    *(volatile u8 *)0xA00018 = is_open ? 0xC0 : 0x00;
    u8 uses_bus = is_open ? 0 : *(volatile u8 *)0xA00043;
    *request = 0;
    return uses_bus;
}

/* Around the transfers of a blanking period, and around those made with the display off. The Z80
 * plays from a buffer meanwhile, which lasts for about 10 ms. Every DMA must be within a pair of
 * these, and pairs may lie within one another. */
INLINE void sound_before_transfers(void)
{
    if (!USES_DRIVER || driver_holds++ || !driver_set_gate(0)) return;
    /* The Z80 may use the bus for 430 more cycles, and a DMA takes at least 90 to set up. */
    u16 turns = 31;
    __asm__ volatile("1: dbra %0, 1b" : "+d"(turns) : : "memory");
}

INLINE void sound_after_transfers(void)
{
    if (!USES_DRIVER) return;
    if (driver_holds == 1) driver_set_gate(1);
    driver_holds--;
}

/* Around any time for which save RAM takes the place of the cartridge's upper half. */
INLINE void sound_before_saving(void)
{
    if (USES_DRIVER && driver_reads_upper_half()) sound_before_transfers();
}

INLINE void sound_after_saving(void)
{
    if (USES_DRIVER && driver_reads_upper_half()) sound_after_transfers();
}
