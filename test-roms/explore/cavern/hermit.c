/* The hermit's advice. The miner stands and listens until it is over. */
#include "cavern.h"

enum { SPEECH_COLUMN = 2, SPEECH_ROW = 3, SPEECH_WIDTH = 36 };

typedef struct { const char *words; u16 frames; } Speech;

static const Speech before_key = {"THE KEY LIES FAR TO THE EAST", 120};
static const Speech after_key = {"NOW GO WEST AND BEWARE OF THE BATS", 260};

bool is_hermit_speaking;
static const Speech *speech;
#if BROKEN
static u8 speech_timer;
#else
static u16 speech_timer;
#endif

void start_speech(void)
{
    is_hermit_speaking = true;
    speech = player.has_key ? &after_key : &before_key;
    speech_timer = 0;
    print(SPEECH_COLUMN, SPEECH_ROW, speech->words);
}

void run_speech(void)
{
    if (++speech_timer < speech->frames)
        return;
    is_hermit_speaking = false;
    erase(SPEECH_COLUMN, SPEECH_ROW, SPEECH_WIDTH);
}
