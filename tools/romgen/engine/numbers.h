/* The kinds of number. */
#pragma once

typedef unsigned char u8;
typedef signed char s8;
typedef unsigned short u16;
typedef short s16;
typedef unsigned int u32;
typedef int s32;
/* Both have eight fraction bits. */
typedef s16 fixed;
typedef s32 fraction;
/* A slot of `actors` in the low seven bits, and above them how often it has been used. 0 is none.
 */
typedef u16 Handle;
