# Builds the test ROMs with Debian's gcc-m68k-linux-gnu. OUT=FOLDER puts them elsewhere.
CROSS ?= m68k-linux-gnu-
OUT ?= .

# Store merging makes word accesses at odd addresses, which a 68000 faults on.
CFLAGS = -m68000 -mstrict-align -std=gnu11 -O1 -ffile-prefix-map="$(CURDIR)"=. -Iharness \
	-ffreestanding -fno-store-merging -fno-pic -fno-delete-null-pointer-checks \
	--param=min-pagesize=0 -Wall -Wextra -Werror
# No libgcc: Debian's is 68020 code. A build ID would land on the vector table.
LDFLAGS = -nostdlib -static -T harness/rom.ld -Wl,--build-id=none,-z,noexecstack,-n,--fatal-warnings
HARNESS = harness/start.S harness/report.c harness/video.c

all: $(patsubst %.c,$(OUT)/%.bin,$(wildcard hardware/*.c))

$(OUT)/hardware/save-ram.bin: CFLAGS += -DSAVE_RAM
$(OUT)/hardware/mapper.bin: CFLAGS += -DMAPPER

$(OUT)/hardware/%.bin: hardware/%.c $(wildcard harness/*) Makefile
	mkdir -p $(@D)
	$(CROSS)gcc $(CFLAGS) $(LDFLAGS) $(HARNESS) $< -o $@.elf
	$(CROSS)objcopy -O binary $@.elf $@
	rm $@.elf
	chmod a-x $@
