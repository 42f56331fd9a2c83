mod battery;
mod replace;
mod rom;
