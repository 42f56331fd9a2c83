mod battery;
mod foreign_save;
mod replace;
mod rom;
