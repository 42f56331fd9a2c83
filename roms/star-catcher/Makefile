# Builds rom.elf and rom.bin with Debian's gcc-m68k-linux-gnu. OUT=FOLDER puts them elsewhere.
CROSS ?= m68k-linux-gnu-
OUT ?= .

SOURCES = start.s main.c actors.c video.c scenery.c art.c sound.c
# Store merging makes word accesses at odd addresses, which a 68000 faults on. Without
# -mstrict-align the compiler assumes a later processor that allows them.
CFLAGS = -m68000 -mstrict-align -std=c11 -O1 -g -ffile-prefix-map="$(CURDIR)"=. \
	-ffreestanding -fno-store-merging -fno-pic -Wall -Wextra -Werror
# No libgcc: Debian's is 68020 code. A build ID would land on the vector table.
LDFLAGS = -nostdlib -static -T rom.ld -Wl,--build-id=none,-z,noexecstack,--fatal-warnings

$(OUT)/rom.bin: $(OUT)/rom.elf
	$(CROSS)objcopy -O binary $< $@
	chmod a-x $< $@

$(OUT)/rom.elf: $(SOURCES) $(wildcard *.h) rom.ld Makefile
	$(CROSS)gcc $(CFLAGS) $(LDFLAGS) $(SOURCES) -o $@
