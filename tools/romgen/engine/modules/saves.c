/* Saved variables, in the cartridge's battery RAM.
 *
 * It has two slots, which are written in turn, so a save that the power cuts short leaves the one
 * before. A slot has a header, and then each value with a hash of its name and its length. So a
 * later build, with other variables, still finds those that it shares. */
#include "../engine.h"

#define SAVE_SWITCH (*(volatile u8 *)0xA130F1)
/* The chip is on the odd addresses. */
#define SLOT(number) ((volatile u8 *)0x200001 + (number) * SLOT_BYTES * 2)
enum { SLOT_BYTES = 0x4000, SAVE_MARK = 0x5247 };

typedef struct {
    u16 mark, sequence, length, checksum;
} SlotHeader;
typedef struct {
    u32 name_hash;
    u16 bytes;
} RecordHeader;

u8 save_exists;
static u16 newest_slot, newest_sequence;

/* The vertical interrupt may read tables that the save RAM hides. */
static void open_save_ram(void)
{
    __asm__ volatile("move.w #0x2700, %%sr" : : : "memory");
    sound_before_saving();
    SAVE_SWITCH = 1;
}

static void close_save_ram(void)
{
    SAVE_SWITCH = 0;
    sound_after_saving();
    __asm__ volatile("move.w #0x2000, %%sr" : : : "memory");
}

static volatile u8 *read_saved(volatile u8 *from, void *place, u16 bytes)
{
    for (u8 *to = place; bytes; bytes--, from += 2) *to++ = *from;
    return from;
}

static volatile u8 *write_saved(volatile u8 *to, const void *place, u16 bytes)
{
    for (const u8 *from = place; bytes; bytes--, to += 2) *to = *from++;
    return to;
}

INLINE volatile u8 *records_of(u16 slot) { return SLOT(slot) + sizeof(SlotHeader) * 2; }

/* Fletcher's sums, which also tell the order of the bytes. */
static u16 checksum_of(u16 slot, const SlotHeader *header)
{
    u16 sum = header->sequence, sum_of_sums = header->length;
    volatile u8 *byte = records_of(slot);
    for (u16 left = header->length; left; left--, byte += 2) sum += *byte, sum_of_sums += sum;
    return sum_of_sums ^ (sum << 8 | sum >> 8);
}

static u16 read_header(u16 slot, SlotHeader *header)
{
    read_saved(SLOT(slot), header, sizeof *header);
    return header->mark == SAVE_MARK && header->length <= SLOT_BYTES - sizeof *header &&
           header->checksum == checksum_of(slot, header);
}

static void read_records(u16 slot, u16 length)
{
    for (volatile u8 *at = records_of(slot), *end = at + length * 2; at < end;) {
        RecordHeader record;
        at = read_saved(at, &record, sizeof record);
        for (const SavedValue *value = saved_values; value->bytes; value++) {
            if (value->name_hash != record.name_hash) continue;
            read_saved(at, value->place, lesser(value->bytes, record.bytes));
            if (value->text) *value->text = value->place;
        }
        at += record.bytes * 2;
    }
}

void load_saved_values(void)
{
    SlotHeader headers[2];
    open_save_ram();
    u16 has_first = read_header(0, &headers[0]), has_second = read_header(1, &headers[1]);
    save_exists = has_first || has_second;
    newest_slot =
        !has_first || (has_second && (s16)(headers[1].sequence - headers[0].sequence) > 0);
    if (save_exists) {
        newest_sequence = headers[newest_slot].sequence;
        read_records(newest_slot, headers[newest_slot].length);
    }
    close_save_ram();
    forget_shown_text();
}

void store_saved_values(void)
{
    for (const SavedValue *value = saved_values; value->bytes; value++) {
        if (value->text && *value->text != value->place)
            put_into_words(value->place, value->bytes - 1, "\2", (const s32 *)value->text);
    }
    u16 slot = newest_slot ^= 1;
    open_save_ram();
    *SLOT(slot) = 0;
    volatile u8 *at = records_of(slot);
    for (const SavedValue *value = saved_values; value->bytes; value++) {
        RecordHeader record = {value->name_hash, value->bytes};
        at = write_saved(write_saved(at, &record, sizeof record), value->place, value->bytes);
    }
    SlotHeader header = {SAVE_MARK & 255, ++newest_sequence, (at - records_of(slot)) / 2, 0};
    header.checksum = checksum_of(slot, &header);
    write_saved(SLOT(slot), &header, sizeof header);
    *SLOT(slot) = SAVE_MARK >> 8;
    close_save_ram();
    save_exists = 1;
}

void erase_saved_values(void)
{
    open_save_ram();
    *SLOT(!newest_slot) = 0, *SLOT(newest_slot) = 0;
    close_save_ram();
    save_exists = 0;
}
