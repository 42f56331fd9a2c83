/* The camera, which keeps an actor or a point in the middle of the screen. */
#include "../engine.h"

/* The map is redrawn in the blanking period, which has time for two columns and two rows. */
enum { TOP_SPEED = 16, SLACK_X = 12, SLACK_Y = 24 };

static Handle followed;
static s16 aim_x, aim_y;

void follow_with_camera(const Actor *actor) { followed = handle_of(actor); }
void aim_camera(s16 x, s16 y) { followed = 0, aim_x = x, aim_y = y; }
OBSERVED void reset_camera(void) { aim_camera(0, 0); }

static s16 track(s16 now, s16 goal, s16 slack, s16 limit)
{
    if (display_on)
        goal =
            now + clamped(goal - now - clamped(goal - now, -slack, slack), -TOP_SPEED, TOP_SPEED);
    return clamped(goal, 0, greater(limit, 0));
}

OBSERVED void update_camera(void)
{
    const Actor *actor = look_up(followed);
    if (actor) aim_x = located(actor)->world_x, aim_y = actor->world_y;
    s16 old_x = camera_x, old_y = camera_y;
    camera_x = track(old_x, aim_x - screen_width / 2, actor ? SLACK_X : 0,
                     current_scene->width - screen_width);
    camera_y = track(old_y, aim_y - SCREEN_HEIGHT / 2, actor ? SLACK_Y : 0,
                     current_scene->height - SCREEN_HEIGHT);
    if (!display_on && (camera_x != old_x || camera_y != old_y)) redraw_map();
}
