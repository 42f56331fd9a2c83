/* Sparks drift across the shaft, and cut a flying ship's controls for a second. */
#include "shaft.h"

enum { STUN_FRAMES = 60 };

static const struct { s16 left, right, y; } beats[SPARKS] = {
    {100, 220, 200}, {120, 260, 330}, {130, 210, 610}, {120, 200, 770},
};

void place_sparks(Mission *mission)
{
    for (u16 spark = 0; spark < SPARKS; spark++) {
        mission->spark_x[spark] = beats[spark].left;
        mission->spark_y[spark] = beats[spark].y;
        mission->spark_step[spark] = 1;
    }
}

void move_sparks(Mission *mission)
{
    next_random(&mission->random_state);
    for (u16 spark = 0; spark < SPARKS; spark++) {
        s16 x = mission->spark_x[spark] += mission->spark_step[spark];
        if (x <= beats[spark].left || x >= beats[spark].right)
            mission->spark_step[spark] = -mission->spark_step[spark];
        if (!mission->is_landed && magnitude(x - (mission->x >> 16)) < 10
            && magnitude(mission->spark_y[spark] - (mission->y >> 16)) < 10)
            mission->stun_frames = STUN_FRAMES;
    }
}
