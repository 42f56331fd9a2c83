/* The loops that a crowd of actors spends its time in, at about half the cost of GCC's code.
 *
 * Most take only the usual case, and hand any other actor to the C function that does the same
 * work in full. So the C alone says what those rules are. A list comes with its length,
 * which is not 0. */
#include "../project.h"
#include "offsets.h"

#define PLATFORMER 3
#define ON_FLOOR 1
/* 0x83: the bits of a wall, of a platform, and of a cell that only C can judge. */
#define FLOORS -0x7D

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

/* Sets the count of an ActorList from its end. */
        .macro  count_list end, list
        move.l  \end, %d0
        sub.l   #\list + 2, %d0
        lsr.w   #2, %d0
        move.w  %d0, \list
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

/* void update_listed_actors(Actor **list, u32 count): as update_actor. */
        function update_listed_actors
        begin_list
        sub.l   %a5, %a5
        lea     -12(%sp), %sp           /* A script's three arguments. */
1:      move.l  (%a2)+, %a3
        movem.l AT_USUAL_STATE(%a3), %d0/%a4
        cmp.l   AT_FRAME_EVENTS(%a3), %d0
        jne     3f
        movem.l %a3-%a5, (%sp)
        move.l  AT_SCRIPT_RUN(%a4), %a0
        jsr     (%a0)
2:      dbra    %d7, 1b
        lea     12(%sp), %sp
        end_list
3:      move.w  AT_FRAME_EVENTS(%a3), %d0
        add.w   %d0, %d0                /* A behaviour alone has no script to run. */
        jeq     2b
        move.l  %a3, (%sp)
        jsr     update_actor
        jra     2b
        end_function update_listed_actors

/* Adds D2, which is ax, to D0, which is vx. It goes to C for friction, before it has changed anything. */
        .macro  accelerate back
        cmp.b   #PLATFORMER, AT_BEHAVIOUR(%a3)
        jne     \back
        tst.w   %d2
        jeq     .Lmove_in_c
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
        jra     \back
        .endm

/* Adds the speed in a register to a position, and leaves the new position there. */
        .macro  advance speed, whole, part
        add.w   \part(%a3), \speed
        move.b  \speed, \part + 1(%a3)
        asr.w   #8, \speed
        add.w   \whole(%a3), \speed
        move.w  \speed, \whole(%a3)
        .endm

/* Puts the box around D0, D1, and leaves it in D2 to D5. */
        .macro  place_box
        movem.w AT_OWN_BOX(%a3), %d2-%d5
        add.w   %d0, %d2
        add.w   %d1, %d3
        add.w   %d0, %d4
        add.w   %d1, %d5
        movem.w %d2-%d5, AT_LEFT(%a3)
        .endm

/* void move_plain_actors(Actor **list, u32 count, u32 may_rest): as move_actor.
 *
 * Gravity takes an actor that stands on a floor a pixel into it, and collide_scene puts it back. If
 * that is sure to happen, and no wall is in the way, only its box makes the trip. Such an actor
 * goes to `resting_actors`, and any other to `travelling_actors`. */
        function move_plain_actors
        begin_list
        move.w  #FASTEST_STOPPED, %d6
        move.l  collision_rows, %a4
        lea     resting_actors + 2, %a5
        lea     travelling_actors + 2, %a6
        move.b  59(%sp), -(%sp)         /* As 256 or 0: gravity up to this takes it one pixel. */
        clr.b   1(%sp)
        move.w  map_height, -(%sp)
        move.w  map_width, -(%sp)
.Lmove: move.l  (%a2)+, %a3
        movem.w AT_VX(%a3), %d0-%d4     /* vx, vy, ax, friction, gravity */
        move.w  %d0, %d5
        add.w   %d6, %d5
        cmp.w   #2 * FASTEST_STOPPED, %d5
        jhi     .Lmove_in_c
        tst.w   %d1
        jne     .Ltravel
        move.w  %d4, %d5
        subq.w  #1, %d5
        cmp.w   4(%sp), %d5
        jcc     .Ltravel
        cmp.b   #255, AT_PART_Y + 1(%a3)
        jne     .Ltravel
        or.w    %d2, %d3
        jne     .Laccelerate_at_rest
.Lwalk: advance %d0, 0, AT_PART_X
        move.w  AT_Y(%a3), %d1
        addq.w  #1, %d1
        place_box
        subq.w  #1, %d1
        cmp.w   AT_LAST_Y(%a3), %d1
        jne     .Lsink
        subq.w  #1, %d5
        moveq   #7, %d1
        and.w   %d5, %d1
        jne     .Lsink
        cmp.w   2(%sp), %d5
        jcc     .Lsink
        lsr.w   #1, %d5
        move.l  (%a4, %d5.w), %a0
        cmp.w   (%sp), %d2
        jcc     .Lsink
        move.w  %d2, %d1
        lsr.w   #3, %d1
        add.w   %d1, %a0
        moveq   #FLOORS, %d1
        and.b   (%a0)+, %d1
        jle     .Lfloor_to_the_right
.Lhas_floor:
        sub.w   AT_LAST_X(%a3), %d0
        jmi     .Lwalk_left
        subq.w  #1, %d4
        moveq   #7, %d1
        and.w   %d4, %d1
        cmp.w   %d0, %d1
        jlt     .Lwalk_into_column
.Lrest: move.l  %a3, (%a5)+
        dbra    %d7, .Lmove
        jra     .Lall_moved
.Lwalk_left:
        moveq   #-8, %d1
        or.w    %d2, %d1
        cmp.w   %d0, %d1
        jlt     .Lrest
        neg.w   %d0
        move.w  %d2, %d4
.Lwalk_into_column:                     /* D0 is the move's length, and D4 the edge that leads. */
        subq.w  #8, %d0
        jhi     .Lsink
        cmp.w   (%sp), %d4
        jcc     .Lsink
        lsr.w   #3, %d4
        subq.w  #1, %d3
        jmi     .Lsink
        and.w   #-8, %d3
        lsr.w   #1, %d3
1:      move.l  (%a4, %d3.w), %a0
        btst    #0, (%a0, %d4.w)
        jne     .Lsink
        addq.w  #4, %d3
        cmp.w   %d5, %d3
        jlt     1b
        jra     .Lrest
.Lfloor_to_the_right:
        jmi     .Lsink
        cmp.w   (%sp), %d4
        jhi     .Lsink
        move.w  %d2, %d1
        or.w    #7, %d1
        addq.w  #1, %d1
        cmp.w   %d4, %d1
        jge     .Lsink
        moveq   #FLOORS, %d1
        and.b   (%a0), %d1
        jgt     .Lhas_floor
.Lsink: move.w  AT_GRAVITY(%a3), %d1
        move.w  %d1, AT_VY(%a3)
        subq.w  #1, %d1
        move.b  %d1, AT_PART_Y + 1(%a3)
        addq.w  #1, AT_Y(%a3)
        jra     .Lmoved
.Laccelerate_at_rest:
        accelerate .Lwalk
.Laccelerate:
        accelerate .Ladvance
.Lmove_in_c:
        call_for_actor move_actor
        jra     .Lmoved
.Ltravel:
        add.w   %d4, %d1
        move.w  %d1, %d5
        add.w   %d6, %d5
        cmp.w   #FASTEST_STOPPED + FASTEST_FALL, %d5
        jhi     .Lmove_in_c
        or.w    %d2, %d3
        jne     .Laccelerate
.Ladvance:
        move.w  %d1, AT_VY(%a3)
        advance %d0, 0, AT_PART_X
        advance %d1, AT_Y, AT_PART_Y
        place_box
.Lmoved:
        move.l  %a3, (%a6)+
        dbra    %d7, .Lmove
.Lall_moved:
        addq.l  #6, %sp
        count_list %a5, resting_actors
        count_list %a6, travelling_actors
        end_list
        end_function move_plain_actors

/* void settle_resting_actors(Actor **list, u32 count): brings their boxes back out of the floor. */
        function settle_resting_actors
        move.l  4(%sp), %a0
        move.w  10(%sp), %d0
        subq.w  #1, %d0
        moveq   #ON_FLOOR, %d1
1:      move.l  (%a0)+, %a1
        subq.w  #1, AT_TOP(%a1)
        subq.w  #1, AT_BOTTOM(%a1)
        move.b  %d1, AT_TOUCHING(%a1)
        dbra    %d0, 1b
        rts
        end_function settle_resting_actors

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
        moveq   #FLOORS, %d0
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
1:      moveq   #FLOORS, %d0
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

/* Adds a contact at A6, if the actor has a script for the group. */
        .macro  add_contact actor, other
        move.l  AT_TOUCH_SCRIPTS(\actor), %a1
        move.l  (%a1, %d5.w), %d0
        jeq     9f
        move.l  \actor, (%a6)+
        move.l  %d0, (%a6)+
        move.l  \other, (%a6)+
9:
        .endm

/* ActorContact *find_pairs(Actor **list, u32 count, u32 group, ActorContact *end,
 * ActorContact *limit): adds the contacts of each actor with each later one that it overlaps, and
 * gives their new end. Most pairs are far apart, which one comparison of their left edges shows. */
        function find_pairs
        begin_list
        move.w  58(%sp), %d5
        lsl.w   #2, %d5
        move.l  60(%sp), %a6
        move.l  64(%sp), %a5
        lea     -2 * MAX_ACTORS(%sp), %sp
        lea     -12(%a5), %a5           /* There must be room for two. */
        move.l  %sp, %a0                /* From each left edge to the next. */
        move.l  %a2, %a1
        move.w  %d7, %d0
        moveq   #0, %d6                 /* The greatest width. */
        moveq   #0, %d2
1:      move.l  (%a1)+, %a3
        move.w  AT_LEFT(%a3), %d3
        move.w  AT_RIGHT(%a3), %d1
        sub.w   %d3, %d1
        exg     %d2, %d3
        sub.w   %d2, %d3
        move.w  %d3, (%a0)+
        cmp.w   %d1, %d6
        jge     2f
        move.w  %d1, %d6
2:      dbra    %d0, 1b
        move.l  %sp, %d4                /* The place of the first one's step. */
        subq.w  #1, %d7
.Lfirst_of_pair:
        move.l  (%a2)+, %a3
        addq.l  #2, %d4
        move.l  %d4, %a0
        move.w  AT_RIGHT(%a3), %d2
        sub.w   AT_LEFT(%a3), %d2
        subq.w  #1, %d2                 /* From the other's left edge to this one's last pixel. */
        move.w  %d2, %d3
        add.w   %d6, %d3
        move.w  %d7, %d1
.Lsecond_of_pair:
        add.w   (%a0)+, %d2
        cmp.w   %d3, %d2
        dbcs    %d1, .Lsecond_of_pair
        jcc     .Lnext_first
        move.w  %d7, %d0
        sub.w   %d1, %d0
        lsl.w   #2, %d0
        move.l  (%a2, %d0.w), %a4
        move.w  AT_TOP(%a3), %d0
        cmp.w   AT_BOTTOM(%a4), %d0
        jge     .Lnext_second
        move.w  AT_TOP(%a4), %d0
        cmp.w   AT_BOTTOM(%a3), %d0
        jge     .Lnext_second
        move.w  AT_LEFT(%a3), %d0
        cmp.w   AT_RIGHT(%a4), %d0
        jge     .Lnext_second
        cmp.l   %a5, %a6
        jcc     .Lcontacts_are_full
        add_contact %a3, %a4
        add_contact %a4, %a3
.Lnext_second:
        dbra    %d1, .Lsecond_of_pair
.Lnext_first:
        dbra    %d7, .Lfirst_of_pair
.Lpairs_found:
        lea     2 * MAX_ACTORS(%sp), %sp
        move.l  %a6, %d0                /* Compilers differ in where a pointer is returned. */
        move.l  %a6, %a0
        end_list
.Lcontacts_are_full:
        jsr     warn_too_many_contacts
        jra     .Lpairs_found
        end_function find_pairs

/* void run_contacts(ActorContact *list, u32 count): as run_contact. */
        function run_contacts
        begin_list
        sub.l   %a5, %a5
        lea     event_other, %a6
        move.l  #0xFFFF4000, %d6        /* A component that is off, or a script that waits. */
        lea     -12(%sp), %sp
1:      move.l  (%a2)+, %a3
        move.l  (%a2)+, %a4
        move.l  (%a2)+, %a1
        move.l  AT_INACTIVE_COMPONENTS(%a3), %d0
        and.l   %d6, %d0
        jne     3f
        move.b  AT_AWAKE(%a3), %d0
        and.b   AT_AWAKE(%a1), %d0
        and.w   AT_SCRIPT_IS_ALONE(%a4), %d0
        jeq     3f
        move.l  %a1, (%a6)
        movem.l %a3-%a5, (%sp)
        move.l  AT_SCRIPT_RUN(%a4), %a0
        jsr     (%a0)
2:      dbra    %d7, 1b
        lea     12(%sp), %sp
        end_list
3:      lea     -12(%a2), %a0
        move.l  %a0, (%sp)
        jsr     run_contact
        jra     2b
        end_function run_contacts

/* Draws the pieces from A0 on, for an actor at D2, D3. Places are counted from 32 pixels beyond the
 * screen's corner. */
        .macro  draw_pieces flipped
1:      move.w  (%a0)+, %d1
        add.w   %d3, %d1
        cmp.w   %a1, %d1
        jcc     .Lpiece_is_off\@
        .if     \flipped
        move.w  AT_PIECE_FLIPPED_LEFT - 2(%a0), %d0
        addq.l  #2, %a0
        .else
        move.w  (%a0)+, %d0
        .endif
        add.w   %d2, %d0
        cmp.w   %a6, %d0
        jcc     .Lpiece_is_beside\@
        cmp.l   %a4, %a2
        jeq     .Ltable_is_full
        add.w   %a5, %d1
        move.w  %d1, (%a2)+
        move.w  (%a0)+, %d1
        add.w   AT_FIRST_TILE(%a3), %d1
        .if     \flipped
        eor.w   #0x0800, %d1
        .endif
        move.b  (%a0)+, (%a2)
        addq.l  #2, %a2
        move.w  %d1, (%a2)+
        add.w   %a5, %d0
        move.w  %d0, (%a2)+
2:      tst.b   (%a0)
        jeq     .Lnext_piece\@
        sub.w   %d7, AT_ANIMATION_WAIT(%a3)
        jeq     .Lnext_pose
        move.l  AT_NEXT_DRAWN(%a3), %d0
        jne     .Ldraw
        jra     .Lall_drawn
.Lpiece_is_off\@:
        addq.l  #2, %a0
.Lpiece_is_beside\@:
        addq.l  #3, %a0
        jra     2b
.Lnext_piece\@:
        addq.l  #PIECE_BYTES - 7, %a0
        jra     1b
        .endm

/* void draw_listed_actors(Actor *first, u32 frames_passed): as draw_actor, for each actor that is
 * visible and awake. It also moves on the animations of all that are awake. */
        function draw_listed_actors
        movem.l %d2-%d7/%a2-%a6, -(%sp)
        move.w  54(%sp), %d7
        move.l  sprite_table_end, %a2
        move.l  sprite_table_limit, %a4
        move.w  #128 - 32, %a5
        move.w  #320 + 32, %a6
        move.w  #224 + 32, %a1
        moveq   #32, %d5
        sub.w   camera_x, %d5
        moveq   #32, %d6
        sub.w   camera_y, %d6
        move.w  #0x0101, %d4            /* Visible and awake. */
        move.l  48(%sp), %d0
        jra     .Ldraw
.Lhidden:
        tst.b   AT_AWAKE(%a3)
        jne     .Lanimate
        jra     .Lnext_actor
.Ltable_is_full:
        jsr     warn_too_many_sprites
        jra     .Lcalled
.Ldraw_in_c:
        move.l  %a2, sprite_table_end
        call_for_actor draw_actor
        move.l  sprite_table_end, %a2
.Lcalled:
        move.w  #224 + 32, %a1
        jra     .Lanimate
.Ldraw: move.l  %d0, %a3
        cmp.w   AT_VISIBLE(%a3), %d4
        jne     .Lhidden
#if USES_SPRITE_STREAMING
        tst.b   AT_VISIBLE + 2(%a3)
        jne     .Ldraw_in_c
#endif
        move.l  AT_PIECES(%a3), %a0
        movem.w AT_WORLD_X(%a3), %d0-%d3 /* x, y, and the two scales */
        tst.w   %d3
        jmi     .Ldraw_in_c
        move.w  %d1, %d3
        add.w   %d6, %d3
        add.w   %d5, %d0
        exg     %d0, %d2
        tst.w   %d0
        jmi     .Lflipped
        draw_pieces 0
.Lflipped:
        draw_pieces 1
.Lanimate:
        sub.w   %d7, AT_ANIMATION_WAIT(%a3)
        jne     .Lnext_actor
.Lnext_pose:
        move.l  AT_POSE(%a3), %d0
        jeq     .Lnext_actor
        move.l  %d0, %a0
#if USES_ANIMATION_ENDS
        tst.b   AT_POSE_ENDING(%a0)
        jeq     1f
        call_for_actor end_animation
        move.w  #224 + 32, %a1
        move.l  AT_POSE(%a3), %a0
#endif
1:      move.l  AT_POSE_NEXT(%a0), %a0
        move.l  %a0, AT_POSE(%a3)
        move.l  (%a0)+, AT_PIECES(%a3)
        move.l  (%a0), AT_FRAME(%a3)    /* And the wait. */
.Lnext_actor:
        move.l  AT_NEXT_DRAWN(%a3), %d0
        jne     .Ldraw
.Lall_drawn:
        move.l  %a2, sprite_table_end
        end_list
        end_function draw_listed_actors
