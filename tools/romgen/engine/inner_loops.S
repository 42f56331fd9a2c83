/* The loops that a crowd of actors spends its time in, at about half the cost of GCC's code.
 *
 * Each takes only the usual case, and hands any other actor to the C function that does the same
 * work in full. So the C alone says what the engine's rules are. A list comes with its length,
 * which is not 0. */
#include "../project.h"
#include "offsets.h"

#define PLATFORMER 3
#define ON_FLOOR 1

        .macro  function name
        .section .text.\name, "ax"
        .globl  \name
        .type   \name, @function
\name:
        .endm

        .macro  end_function name
        .size   \name, . - \name
        .endm

/* Saves all that C expects back. The arguments then start at 48(%sp). */
        .macro  begin_list
        movem.l %d2-%d7/%a2-%a6, -(%sp)
        move.l  48(%sp), %a2
        move.w  54(%sp), %d7
        subq.w  #1, %d7
        .endm

        .macro  end_list
        movem.l (%sp)+, %d2-%d7/%a2-%a6
        rts
        .endm

        .macro  call_for_actor name
        move.l  %a3, -(%sp)
        jsr     \name
        addq.l  #4, %sp
        .endm

/* void begin_plain_actors(Actor **list, u32 count): as pre_update_actors does for the others. */
        function begin_plain_actors
        move.l  4(%sp), %a0
        move.w  10(%sp), %d0
        subq.w  #1, %d0
1:      move.l  (%a0)+, %a1
        move.l  (%a1), AT_LAST_X(%a1)
        tst.w   AT_AX(%a1)
        dbne    %d0, 1b
        jeq     3f
        cmp.b   #PLATFORMER, AT_BEHAVIOUR(%a1)
        jne     2f
        clr.w   AT_AX(%a1)
2:      dbra    %d0, 1b
3:      rts
        end_function begin_plain_actors

/* void move_plain_actors(Actor **list, u32 count): as move_actor. */
        function move_plain_actors
        begin_list
        move.w  #FASTEST_STOPPED, %d6
        move.w  #2 * FASTEST_STOPPED, %a4
        move.w  #FASTEST_STOPPED + FASTEST_FALL, %a5
.Lmove: move.l  (%a2)+, %a3
        movem.w AT_VX(%a3), %d0-%d4     /* vx, vy, ax, friction, gravity */
        add.w   %d4, %d1
        move.w  %d1, %d4
        add.w   %d6, %d4
        cmp.w   %a5, %d4
        jhi     .Lmove_in_c
        move.w  %d0, %d4
        add.w   %d6, %d4
        cmp.w   %a4, %d4
        jhi     .Lmove_in_c
        or.w    %d2, %d3
        jne     .Laccelerate
.Ladvance:
        move.w  %d1, AT_VY(%a3)
        add.w   AT_PART_X(%a3), %d0
        move.b  %d0, AT_PART_X + 1(%a3)
        asr.w   #8, %d0
        add.w   (%a3), %d0
        move.w  %d0, (%a3)+
        add.w   AT_PART_Y - 2(%a3), %d1
        move.b  %d1, AT_PART_Y + 1 - 2(%a3)
        asr.w   #8, %d1
        add.w   (%a3), %d1
        move.w  %d1, (%a3)
        movem.w AT_OWN_BOX - 2(%a3), %d2-%d5
        add.w   %d0, %d2
        add.w   %d1, %d3
        add.w   %d0, %d4
        add.w   %d1, %d5
        movem.w %d2-%d5, AT_LEFT - 2(%a3)
        dbra    %d7, .Lmove
        end_list
.Lmove_in_c:
        call_for_actor move_actor
        dbra    %d7, .Lmove
        end_list
.Laccelerate:
        cmp.b   #PLATFORMER, AT_BEHAVIOUR(%a3)
        jne     .Ladvance
        tst.w   %d2
        jeq     .Lmove_in_c             /* Friction. */
        move.w  AT_SPEED(%a3), %d3
        cmp.w   %d6, %d3
        jhi     .Lmove_in_c
        add.w   %d2, %d0
        cmp.w   %d3, %d0
        jgt     1f
        neg.w   %d3
        cmp.w   %d3, %d0
        jge     2f
1:      move.w  %d3, %d0
2:      move.w  %d0, AT_VX(%a3)
        jra     .Ladvance
        end_function move_plain_actors

/* void collide_plain_actors(Actor **list, u32 count): clears `touching`, and then as
 * collide_with_map, in a scene with no slopes. It only looks until it is sure of the outcome. */
        function collide_plain_actors
        begin_list
        move.l  collision_rows, %a4
        move.w  map_width, %a5
        move.w  map_height, %a6
        moveq   #7, %d6
        moveq   #8, %d5
.Lcollide:
        move.l  (%a2)+, %a3
        movem.w (%a3), %d0/%d4
        sub.w   AT_LAST_Y(%a3), %d4     /* How far down it has moved. */
        sub.w   AT_LAST_X(%a3), %d0     /* How far across. */
        jeq     .Lupright
        jpl     1f
        moveq   #-8, %d2
        or.w    AT_LEFT(%a3), %d2
        cmp.w   %d0, %d2
        jlt     .Lupright
        neg.w   %d0
        move.w  AT_LEFT(%a3), %d1
        jra     .Lnew_column
1:      move.w  AT_RIGHT(%a3), %d1
        subq.w  #1, %d1
        move.w  %d1, %d2
        and.w   %d6, %d2
        cmp.w   %d0, %d2
        jlt     .Lnew_column
.Lupright:
        tst.w   %d4
        jle     .Lnot_down
        move.w  AT_BOTTOM(%a3), %d1
        subq.w  #1, %d1
        move.w  %d1, %d3
        and.w   %d6, %d3                /* One less than how far it has sunk into its row. */
        cmp.w   %d4, %d3
        jge     .Lmet_nothing
        cmp.w   %d5, %d4
        jhi     .Lcollide_in_c
        cmp.w   %a6, %d1
        jcc     .Lcollide_in_c
        sub.w   %d3, %d1
        lsr.w   #1, %d1
        move.l  (%a4, %d1.w), %a0
        move.w  AT_LEFT(%a3), %d1
        cmp.w   %a5, %d1
        jcc     .Lcollide_in_c
        lsr.w   #3, %d1
        moveq   #-0x7D, %d0             /* 0x83: a wall, a platform, or one to ask about. */
        and.b   (%a0, %d1.w), %d0
        jle     .Lrest_of_floor
.Lland: addq.w  #1, %d3
        sub.w   %d3, AT_Y(%a3)
        sub.w   %d3, AT_TOP(%a3)
        sub.w   %d3, AT_BOTTOM(%a3)
        moveq   #0, %d0
        move.w  %d0, AT_VY(%a3)
        st      AT_PART_Y + 1(%a3)
        move.b  #ON_FLOOR, AT_TOUCHING(%a3)
        dbra    %d7, .Lcollide
        end_list
.Lcollide_in_c:
        clr.b   AT_TOUCHING(%a3)
        call_for_actor collide_with_map
        dbra    %d7, .Lcollide
        end_list
.Lmet_nothing:
        clr.b   AT_TOUCHING(%a3)
        dbra    %d7, .Lcollide
        end_list
.Lnew_column:                           /* D0 is the move's length, and D1 the edge that leads. */
        cmp.w   %d5, %d0
        jhi     .Lcollide_in_c
        cmp.w   %a5, %d1
        jcc     .Lcollide_in_c
        lsr.w   #3, %d1
        move.w  AT_BOTTOM(%a3), %d3     /* It is tried at the old height. */
        sub.w   %d4, %d3
        cmp.w   %a6, %d3
        jhi     .Lcollide_in_c
        move.w  AT_TOP(%a3), %d2
        sub.w   %d4, %d2
        jmi     .Lcollide_in_c
        and.w   #-8, %d2
        move.w  %d2, %d0
        lsr.w   #1, %d0
        lea     (%a4, %d0.w), %a1
1:      move.l  (%a1)+, %a0
        btst    #0, (%a0, %d1.w)
        jne     .Lcollide_in_c
        addq.w  #8, %d2
        cmp.w   %d3, %d2
        jlt     1b
        jra     .Lupright
.Lnot_down:
        jeq     .Lmet_nothing
        moveq   #-8, %d0
        or.w    AT_TOP(%a3), %d0
        cmp.w   %d4, %d0
        jlt     .Lmet_nothing
        cmp.w   #-8, %d4
        jlt     .Lcollide_in_c
        move.w  AT_TOP(%a3), %d1
        cmp.w   %a6, %d1
        jcc     .Lcollide_in_c
        and.w   #-8, %d1
        lsr.w   #1, %d1
        move.l  (%a4, %d1.w), %a0
        move.w  AT_LEFT(%a3), %d1
        move.w  AT_RIGHT(%a3), %d2
        cmp.w   %a5, %d1
        jcc     .Lcollide_in_c
        cmp.w   %a5, %d2
        jhi     .Lcollide_in_c
        lsr.w   #3, %d1
        subq.w  #1, %d2
        lsr.w   #3, %d2
        sub.w   %d1, %d2
        add.w   %d1, %a0
1:      btst    #0, (%a0)+
        dbne    %d2, 1b
        jeq     .Lmet_nothing
        jra     .Lcollide_in_c
.Lrest_of_floor:
        jmi     .Lcollide_in_c
        move.w  AT_RIGHT(%a3), %d2
        cmp.w   %a5, %d2
        jhi     .Lcollide_in_c
        subq.w  #1, %d2
        lsr.w   #3, %d2
        sub.w   %d1, %d2
        add.w   %d1, %a0
1:      moveq   #-0x7D, %d0
        and.b   (%a0)+, %d0
        dbne    %d2, 1b
        jeq     .Lmet_nothing
        jpl     .Lland
        jra     .Lcollide_in_c
        end_function collide_plain_actors

/* void locate_plain_actors(Actor **list, u32 count): as update_transform. */
        function locate_plain_actors
        move.l  %a2, -(%sp)
        move.l  8(%sp), %a2
        move.w  14(%sp), %d0
        subq.w  #1, %d0
1:      move.l  (%a2)+, %a0
        lea     AT_WORLD_X(%a0), %a1
        move.l  (%a0)+, (%a1)+
        move.l  (%a0)+, (%a1)+
        move.w  (%a0), (%a1)
        dbra    %d0, 1b
        move.l  (%sp)+, %a2
        rts
        end_function locate_plain_actors

/* void find_overlapping(Actor **list, u32 count, const Box *box, Actor **found): lists those whose
 * boxes overlap `box`, and then null. */
        function find_overlapping
        movem.l %d2-%d4/%a2, -(%sp)
        movem.l 20(%sp), %d0-%d1/%a0/%a2
        movem.w (%a0), %d2-%d4/%a0
        exg     %d0, %a0                /* Left, top and right in D2 to D4, and bottom in D0. */
        jra     2f
1:      move.l  (%a0)+, %a1
        cmp.w   AT_LEFT(%a1), %d4
        dbgt    %d1, 1b
        jle     3f
        cmp.w   AT_RIGHT(%a1), %d2
        jge     2f
        cmp.w   AT_TOP(%a1), %d0
        jle     2f
        cmp.w   AT_BOTTOM(%a1), %d3
        jge     2f
        move.l  %a1, (%a2)+
2:      dbra    %d1, 1b
3:      clr.l   (%a2)
        movem.l (%sp)+, %d2-%d4/%a2
        rts
        end_function find_overlapping

/* Draws the piece at A0, for an actor at D2, D3, and goes on to `next` or to the actor's next
 * piece. Places are counted from 32 pixels beyond the screen's corner. */
        .macro  draw_piece flipped, next
1:      move.w  (%a0), %d1
        add.w   %d3, %d1
        cmp.w   #224 + 32, %d1
        jcc     2f
        .if     \flipped
        move.w  AT_PIECE_FLIPPED_LEFT(%a0), %d0
        .else
        move.w  2(%a0), %d0
        .endif
        add.w   %d2, %d0
        cmp.w   %a6, %d0
        jcc     2f
        cmp.l   %a4, %a2
        jeq     .Ltable_is_full
        add.w   %a5, %d1
        move.w  %d1, (%a2)+
        move.b  4(%a0), (%a2)
        add.w   %a5, %d0
        move.w  %d0, 4(%a2)
        move.w  AT_FIRST_TILE(%a3), %d1
        add.w   AT_PIECE_TILE(%a0), %d1
        .if     \flipped
        eor.w   #0x0800, %d1
        .endif
        move.w  %d1, 2(%a2)
        addq.l  #6, %a2
2:      tst.b   5(%a0)
        jne     \next
        lea     PIECE_BYTES(%a0), %a0
        jra     1b
        .endm

/* void draw_listed_actors(Actor *first, u32 frames_passed): as draw_actor, for each actor that is
 * visible and awake. It also moves on the animations of all that are awake. */
        function draw_listed_actors
        movem.l %d2-%d7/%a2-%a6, -(%sp)
        move.l  48(%sp), %a3
        move.w  54(%sp), %d7
        move.l  sprite_table_end, %a2
        move.l  sprite_table_limit, %a4
        move.w  #128 - 32, %a5
        move.w  #320 + 32, %a6
        moveq   #32, %d5
        sub.w   camera_x, %d5
        moveq   #32, %d6
        sub.w   camera_y, %d6
        move.w  #0x0101, %d4            /* Visible and awake. */
.Ldraw: cmp.w   AT_VISIBLE(%a3), %d4
        jne     .Lhidden
#if USES_SPRITE_STREAMING
        tst.b   AT_VISIBLE + 2(%a3)
        jne     .Ldraw_in_c
#endif
        move.l  AT_PIECES(%a3), %a0
        movem.w AT_WORLD_X(%a3), %d2-%d3
        add.w   %d5, %d2
        add.w   %d6, %d3
        move.l  AT_WORLD_SCALE_X(%a3), %d0
        jmi     .Lflipped
        tst.w   %d0
        jmi     .Ldraw_in_c
        draw_piece 0, .Lanimate
.Lanimate:
        sub.w   %d7, AT_ANIMATION_WAIT(%a3)
        jeq     .Lnext_pose
.Lnext_actor:
        move.l  AT_NEXT_DRAWN(%a3), %d0
        move.l  %d0, %a3
        jne     .Ldraw
        move.l  %a2, sprite_table_end
        end_list
.Lflipped:
        tst.w   %d0
        jmi     .Ldraw_in_c
        draw_piece 1, .Lanimate
.Lnext_pose:
        move.l  AT_POSE(%a3), %d0
        jeq     .Lnext_actor
        move.l  %d0, %a0
#if USES_ANIMATION_ENDS
        tst.b   AT_POSE_ENDING(%a0)
        jeq     1f
        call_for_actor end_animation
        move.l  AT_POSE(%a3), %a0
#endif
1:      move.l  AT_POSE_NEXT(%a0), %a0
        move.l  %a0, AT_POSE(%a3)
        move.l  (%a0)+, AT_PIECES(%a3)
        move.l  (%a0), AT_FRAME(%a3)    /* And the wait. */
        jra     .Lnext_actor
.Lhidden:
        tst.b   AT_AWAKE(%a3)
        jne     .Lanimate
        jra     .Lnext_actor
.Ltable_is_full:
        jsr     warn_too_many_sprites
        jra     .Lanimate
.Ldraw_in_c:
        move.l  %a2, sprite_table_end
        call_for_actor draw_actor
        move.l  sprite_table_end, %a2
        jra     .Lanimate
        end_function draw_listed_actors
