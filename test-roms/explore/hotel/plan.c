/* The hotel, a line for each floor, from the top to the cellar.
 *
 * H is the foot of a ladder, D a doorway to hide in, G the locked door, = the shutter, ! a beam, k the key, and a
 * digit is `Loot`. `use_fitting` in fittings.c is the legend of the other letters. */
#include "hotel.h"

const char hotel_plan[FLOORS][COLUMNS + 1] = {
    "# 4 S  !   =     D      S      #",
    "# 3  ! L  D       D    P    H  #",
    "# 2  !       H    D    D       #",
    "# W        D      D     !    H #",
    "#    H             !   D   1 T #",
    "# 0  !   D    H     D   D      #",
    "# V    L  D        D    G    H #",
    "#     H     !           !    k #",
};
