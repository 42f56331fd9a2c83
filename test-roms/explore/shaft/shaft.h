/* A lander: fly down a mine shaft, and bring up the miner and the reactor's core. */
#pragma once

#include "kit.h"

enum { SHAFT_COLUMNS = 20, SHAFT_ROWS = 52, SPARKS = 4, LOG_LENGTH = 128, FULL_TANK = 4000 };
enum Art { SKY, ROCK, PAD, DEPOT, RELAY, BEACON, SHIP, FLAME, WRECK, SPARK, MINER, CORE, IDOL, ART_COUNT };
enum Cargo { NO_CARGO, MINER_CARGO, CORE_CARGO, IDOL_CARGO, CARGO_KINDS };
enum Sound { SILENCE, CHIME, ALARM };

typedef struct { u16 frames_left; char text[28]; } Message;

/* All that one game knows. It lives on the stack of `play`. Places and speeds are 16.16 pixels. */
typedef struct {
    int x, y, speed_x, speed_y;
    u16 fuel, score, stun_frames, ticks;
    s16 camera_y;
    u8 ships, cargo, waiting_cargoes;
    bool is_landed, is_thrusting, is_wrecked;
    s16 spark_x[SPARKS], spark_y[SPARKS], spark_step[SPARKS];
    Message *message;
    u16 random_state, deepest, log_position, depth_log[LOG_LENGTH];
} Mission;

extern const Picture art[ART_COUNT];
extern const char shaft_plan[SHAFT_ROWS][SHAFT_COLUMNS + 1];

extern volatile u32 frames_shown;
extern s16 scroll_y;
/* Hands the sprites and the scroll to the vertical interrupt, and waits for it. */
void wait_for_frame(void);
void play_sound(enum Sound sound);
void wait_for_silence(void);

static inline char symbol_at(s16 x, s16 y) { return y < 0 ? '#' : shaft_plan[y >> 4][x >> 4]; }

void draw_shaft(Mission *mission);
void follow_ship(Mission *mission);
void show_mission(Mission *mission);
void launch_ship(Mission *mission);
void fly_ship(Mission *mission, u8 buttons);
void place_sparks(Mission *mission);
void move_sparks(Mission *mission);
void arrive_at_pad(Mission *mission, char pad);
void leave_pad(Mission *mission);
void run_radio(Mission *mission);
