/* Where inner_loops.S finds things. lists.c checks these against the structs. */
#pragma once

#define AT_X 0
#define AT_Y 2
#define AT_WORLD_X 10
#define AT_WORLD_SCALE_X 14
#define AT_LAST_X 20
#define AT_LAST_Y 22
#define AT_VX 24
#define AT_VY 26
#define AT_AX 28
#define AT_GRAVITY 32
#define AT_SPEED 34
#define AT_PART_X 36
#define AT_PART_Y 38
#define AT_OWN_BOX 40
#define AT_LEFT 48
#define AT_TOP 50
#define AT_RIGHT 52
#define AT_BOTTOM 54
#define AT_NEXT_DRAWN 56
#define AT_POSE 60
#define AT_PIECES 64
#define AT_FRAME 68
#define AT_ANIMATION_WAIT 70
#define AT_FIRST_TILE 72
#define AT_INACTIVE_COMPONENTS 74
#define AT_FRAME_EVENTS 76
#define AT_VISIBLE 78
#define AT_AWAKE 79
#define AT_BEHAVIOUR 81
#define AT_TOUCHING 83
#define AT_USUAL_STATE 84
#define AT_TOUCH_SCRIPTS 92

#define AT_SCRIPT_RUN 4
#define AT_SCRIPT_IS_ALONE 20

#define AT_PIECE_FLIPPED_LEFT 8
#define PIECE_BYTES 12
#define AT_POSE_NEXT 8
#define AT_POSE_ENDING 14

/* In 256ths of a pixel a frame: a cell, and what format 1 lets a platformer fall. */
#define FASTEST_STOPPED 2048
#if PROJECT_FORMAT == 1
#define FASTEST_FALL 1536
#else
#define FASTEST_FALL FASTEST_STOPPED
#endif
