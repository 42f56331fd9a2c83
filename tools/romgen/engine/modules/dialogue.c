/* The dialogue box at the foot of the screen, and menus. One is open at a time, and has the pads.
 *
 * The box is in the window plane, which the VDP shows either above a row or below it. So where a
 * scene has a hud, a line interrupt between the two turns the window round. */
#include "../engine.h"

enum { SCREEN_ROWS = SCREEN_HEIGHT / 8, WIDEST_ROW = 40, MARGIN = 2, PAGE_LINES = 4 };
enum { LETTERS_A_FRAME = 2, WINDOW_BELOW = 0x80, LINE_COUNTER = 0x8A00, LINE_INTERRUPT = 0x10 };
/* The box's tiles: nine for its frame, row by row, and then these and the letters. */
enum { FILL_TILE = 4, CURSOR_TILE = 9, MORE_TILE = 10 };
enum { CONFIRM = BUTTON_A | BUTTON_C | BUTTON_START };

typedef struct {
    s16 number;
    char words[WIDEST_ROW + 1];
} MenuChoice;

Thread *speaking_thread;
u8 dialogue_is_open, dialogue_pauses_game;

static DialogueStyle dialogue_style;
static char speech_text[LONGEST_SPEECH + 1];
/* The next letter to type, the end of its line, and the end of its page. */
static const char *next_letter, *line_end, *page_end;
static MenuChoice menu_choices[MOST_CHOICES];
static s16 choice_count, chosen_index, cancel_number, menu_column, menu_row, typed_column,
    typed_row;
static u8 is_laid_out, choices_are_shown, blink_clock;
/* The box's first row as drawn, and as on the screen. 0 is no box. */
static volatile u8 box_top, shown_top;

INLINE s16 screen_columns(void) { return screen_width >> 3; }

void open_dialogue(DialogueStyle style, const char *wording, const s32 *values)
{
    put_into_words(speech_text, LONGEST_SPEECH, wording, values);
    dialogue_style = style, dialogue_is_open = 1, page_end = speech_text;
    choice_count = chosen_index = cancel_number = is_laid_out = 0;
}

void place_menu(s16 column, s16 row) { menu_column = column, menu_row = row; }
void allow_cancel(s16 number) { cancel_number = number; }

void add_choice(s16 number, const char *wording, const s32 *values)
{
    MenuChoice *choice = &menu_choices[choice_count++];
    choice->number = number;
    put_into_words(choice->words, screen_columns() - 2 * MARGIN - 2, wording, values);
}

/* Lines break at spaces, and within a word only if it is longer than a line. */
static const char *end_of_line(const char *start)
{
    const char *at = start, *limit = start + screen_columns() - 2 * MARGIN, *space = NULL;
    for (; *at && *at != '\n'; at++) {
        if (*at == ' ') space = at;
        if (at == limit) return space ? space : at;
    }
    return at;
}

INLINE const char *after_break(const char *end)
{
    return *end == ' ' || *end == '\n' ? end + 1 : end;
}

INLINE u16 box_cell(u16 tile) { return CELL_IN_FRONT | (current_scene->dialogue_tile + tile); }

static void put_in_box(s16 column, s16 row, u16 tile)
{
    u16 cell = box_cell(tile);
    queue_cells(window_address(column, row), &cell, 1);
}

static void write_in_box(s16 column, s16 row, const char *from, const char *end)
{
    u16 cells[WIDEST_ROW], count = 0;
    while (from != end && *from) cells[count++] = box_cell(dialogue_glyphs[(u8)*from++]);
    queue_cells(window_address(column, row), cells, count);
}

static void draw_box(s16 lines)
{
    u16 cells[WIDEST_ROW], last = screen_columns() - 1;
    box_top = SCREEN_ROWS - 2 - lines;
    for (s16 row = box_top; row < SCREEN_ROWS; row++) {
        u16 first = box_cell(row == box_top ? 0 : row < SCREEN_ROWS - 1 ? 3 : 6);
        for (u16 column = 1; column < last; column++) cells[column] = first + 1;
        cells[0] = first, cells[last] = first + 2;
        queue_cells(window_address(0, row), cells, last + 1);
    }
}

/* The choices come on the last page, below its lines. */
static void begin_page(void)
{
    s16 lines = 0;
    next_letter = page_end, line_end = end_of_line(next_letter);
    for (; *page_end && lines < PAGE_LINES; lines++) page_end = after_break(end_of_line(page_end));
    draw_box(choice_count && !*page_end
                 ? greater(lines + choice_count, *speech_text ? PAGE_LINES : 1)
                 : PAGE_LINES);
    typed_column = MARGIN, typed_row = box_top + 1;
    menu_column = MARGIN, menu_row = typed_row + lines;
    choices_are_shown = 0;
}

static void type_letters(u16 count)
{
    while (count && next_letter != page_end) {
        u16 length = lesser(count, line_end - next_letter);
        write_in_box(typed_column, typed_row, next_letter, next_letter + length);
        next_letter += length, typed_column += length, count -= length;
        if (next_letter != line_end) continue;
        next_letter = after_break(next_letter), line_end = end_of_line(next_letter);
        typed_column = MARGIN, typed_row++;
    }
}

/* Outside the box, choices are two rows apart. */
static void draw_cursor(u16 shows)
{
    if (dialogue_style != DIALOGUE_BARE_MENU)
        put_in_box(menu_column, menu_row + chosen_index, shows ? CURSOR_TILE : FILL_TILE);
    else if (shows) show_text(menu_column, menu_row + 2 * chosen_index, "\4", NULL, 0);
    else erase_text(menu_column, menu_row + 2 * chosen_index, 1, 1);
}

static void draw_choices(u16 shows)
{
    for (s16 index = 0; index < choice_count; index++) {
        const char *words = menu_choices[index].words;
        s16 column = menu_column + 2, bare_row = menu_row + 2 * index, length = 0;
        while (words[length]) length++;
        if (dialogue_style != DIALOGUE_BARE_MENU)
            write_in_box(column, menu_row + index, words, NULL);
        else if (shows) show_text(column, bare_row, "\2", (const s32[]){(s32)words}, 1);
        else erase_text(column, bare_row, length, 1);
    }
    draw_cursor(shows);
    choices_are_shown = shows;
}

static void give_answer(s16 number)
{
    if (dialogue_style == DIALOGUE_BARE_MENU && choice_count) draw_choices(0);
    Thread *thread = speaking_thread;
    if (thread && thread->script && thread->waits_for == WAIT_DIALOGUE)
        thread->waits_for = WAIT_ANSWERED, thread->amount = number;
    dialogue_is_open = 0, speaking_thread = NULL;
}

static void move_in_menu(u16 pressed)
{
    if (!choices_are_shown) {
        draw_choices(1);
    } else if (pressed & CONFIRM) {
        give_answer(menu_choices[chosen_index].number);
    } else if (pressed & BUTTON_B && cancel_number) {
        give_answer(cancel_number);
    } else if (pressed & (BUTTON_UP | BUTTON_DOWN)) {
        draw_cursor(0);
        chosen_index += pressed & BUTTON_UP ? -1 : 1;
        chosen_index = chosen_index < 0               ? choice_count - 1
                       : chosen_index == choice_count ? 0
                                                      : chosen_index;
        draw_cursor(1);
    }
}

static void read_on(u16 pressed)
{
    if (next_letter != page_end) {
        type_letters(pressed & (CONFIRM | BUTTON_B) ? LONGEST_SPEECH : LETTERS_A_FRAME);
    } else if (choice_count && !*page_end) {
        move_in_menu(pressed);
    } else if (pressed & (CONFIRM | BUTTON_B)) {
        if (*page_end) begin_page();
        else give_answer(0);
    } else if (blink_clock++ % 16 == 0) {
        put_in_box(screen_columns() - MARGIN, SCREEN_ROWS - 2,
                   blink_clock & 16 ? FILL_TILE : MORE_TILE);
    }
}

OBSERVED void update_dialogue(void)
{
    if (!dialogue_is_open) return;
    u16 pressed = buttons_pressed | second_pressed;
    buttons_held = buttons_pressed = buttons_released = 0;
    second_held = second_pressed = second_released = 0;
    if (!is_laid_out) return;
    if (!*speech_text && !choice_count) give_answer(0);
    else if (dialogue_style == DIALOGUE_BARE_MENU) move_in_menu(pressed);
    else read_on(pressed);
}

/* After the frame's scripts, so that the box stays up from one speech to the next. */
void settle_dialogue(void)
{
    u16 has_box = dialogue_is_open && dialogue_style != DIALOGUE_BARE_MENU;
    dialogue_pauses_game = dialogue_is_open && dialogue_style == DIALOGUE_PAUSING;
    if (dialogue_is_open && !is_laid_out) {
        is_laid_out = 1, choices_are_shown = blink_clock = 0;
        if (has_box) begin_page();
    }
    if (has_box || !box_top) return;
    /* A very tall hud has rows in common with the box. */
    erase_text(0, box_top, WIDEST_ROW, current_scene->hud_rows - box_top);
    box_top = 0;
}

/* A script that destroys its own actor may still finish what it is saying. */
u16 speaker_is_deleted(void)
{
    return dialogue_pauses_game && speaking_thread && or_nobody(speaking_thread->owner)->deleting;
}

OBSERVED void free_dialogue(void)
{
    dialogue_is_open = dialogue_pauses_game = box_top = 0;
    speaking_thread = NULL;
    present_dialogue();
}

/* In every frame, since the line interrupt must be undone in one that lags too. */
void present_dialogue(void)
{
    if (!box_top && !shown_top) return;
    /* It opens or grows only once it is drawn. */
    if (!box_top || (shown_top && box_top > shown_top) || !cells_are_waiting()) shown_top = box_top;
    u16 hud_rows = current_scene->hud_rows,
        is_split = shown_top && hud_rows && hud_rows < shown_top;
    VDP_CONTROL = WINDOW_ROWS | (!shown_top || is_split ? hud_rows
                                 : hud_rows             ? SCREEN_ROWS
                                                        : WINDOW_BELOW | shown_top);
    VDP_CONTROL = LINE_COUNTER | (is_split ? shown_top * 8 - 4 : 255);
    VDP_CONTROL = MODE_1 | (is_split ? LINE_INTERRUPT : 0);
}

/* One that was raised at power-on is still pending when they are first enabled, in the blanking. */
__attribute__((interrupt_handler)) void line_interrupt(void)
{
    enum { IS_BLANKING = 8 };
    if (VDP_CONTROL & IS_BLANKING) return;
    VDP_CONTROL = WINDOW_ROWS | WINDOW_BELOW | shown_top;
}
