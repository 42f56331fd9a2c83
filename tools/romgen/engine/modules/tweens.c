/* Tweens, which take a value to a goal over some frames. */
#include "../engine.h"

typedef struct {
    s16 *place;
    Handle owner;
    s16 from, to;
    u16 frame, frames, eased;
} Tween;

static Tween tweens[MAX_TWEENS];

OBSERVED static void warn_tween_failed(void) {}

/* A new tween of a value replaces the old one. */
void start_tween(const Actor *owner, s16 *place, s16 to, s16 frames, u16 eased)
{
    Tween *chosen = NULL;
    for (Tween *tween = tweens; tween < tweens + MAX_TWEENS; tween++) {
        if (tween->place == place || (!tween->place && !chosen)) chosen = tween;
    }
    if (chosen)
        *chosen = (Tween){place, handle_of(owner), *place, to, 0, greater(frames, 1), eased};
    else warn_tween_failed();
}

OBSERVED void update_tweens(void)
{
    enum { SHIFT = 14, WHOLE = 1 << SHIFT };
    for (Tween *tween = tweens; tween < tweens + MAX_TWEENS; tween++) {
        if (!tween->place) continue;
        if (tween->owner && !look_up(tween->owner)) {
            tween->place = NULL;
        } else if (++tween->frame == tween->frames) {
            *tween->place = tween->to;
            tween->place = NULL;
        } else {
            u16 done = ((u32)tween->frame << SHIFT) / tween->frames;
            if (tween->eased)
                done = (u32)(u16)((u32)done * done >> SHIFT) * (u16)(3 * WHOLE - 2 * done) >> SHIFT;
            s32 change = scaled_by(tween->to - tween->from, (s16)done);
            *tween->place = tween->from + ((change + WHOLE / 2) >> SHIFT);
        }
    }
}

OBSERVED void free_tweens(void) { memset(tweens, 0, sizeof tweens); }
