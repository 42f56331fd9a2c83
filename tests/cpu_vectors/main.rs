mod z80;
