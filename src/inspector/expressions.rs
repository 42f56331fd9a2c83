//! Expressions about the game as it now is, or as it was on frames of history.

use super::Play;
use crate::console::Space;
use crate::console::address::Address;
use crate::console::sound::SoundRegister;
use crate::debug::registers::AnyRegister;
use crate::symbols::expression::{
    AddressRange, AddressReader, Addressed, COMPUTED, CompileError, Expression, Given, Purpose,
    Scope,
};
use crate::symbols::locals::Local;
use crate::symbols::value::{Cell, Fault, Place, Reader, Value};
use anyhow::{Result, anyhow, bail, ensure};
use std::ops::Range;

/// `$d0` is also a number, but the address of no value that a game could write.
fn refuse_register(text: &str) -> Result<()> {
    ensure!(text.trim().strip_prefix('$').and_then(AnyRegister::named).is_none(), COMPUTED);
    Ok(())
}

pub(crate) struct Expressions<'a> {
    play: &'a Play,
    /// Those that an address may name.
    locals: Vec<Local>,
}

impl<'a> Expressions<'a> {
    pub(super) fn new(play: &'a Play) -> Self {
        Self { play, locals: Vec::new() }
    }

    pub(super) fn with_locals(self, locals: Vec<Local>) -> Self {
        Self { locals, ..self }
    }

    fn scope(&self) -> &'a Scope {
        &self.play.profile().scope
    }

    pub fn compile(&self, text: &str) -> Result<Expression, CompileError> {
        self.scope().compile(text)
    }

    /// As [`Self::compile`], but refuses what cannot be true or false.
    pub fn compile_condition(&self, text: &str) -> Result<Expression, CompileError> {
        self.scope().compile_condition(text)
    }

    /// False if it cannot be read.
    pub fn holds(&self, condition: &Expression) -> bool {
        self.truth_of(condition) == Ok(true)
    }

    pub fn truth_of(&self, condition: &Expression) -> Result<bool, Fault> {
        condition.is_true(&self.play.machine())
    }

    pub fn value_of(&self, expression: &Expression) -> Result<Cell, Fault> {
        expression.evaluate(self.scope(), &self.play.machine())
    }

    pub fn evaluate(&self, text: &str) -> Result<Cell> {
        Ok(self.value_of(&self.compile(text)?)?)
    }

    fn with_reader<T>(&self, purpose: Purpose, read: impl FnOnce(AddressReader) -> T) -> T {
        let machine = &self.play.machine();
        read(AddressReader { scope: self.scope(), machine, locals: &self.locals, purpose })
    }

    /// Refuses a text that [`Self::place_of`] would refuse on any frame.
    pub fn addressed(&self, text: &str) -> Result<Addressed> {
        refuse_register(text)?;
        Ok(self.with_reader(Purpose::Act, |reader| reader.read(text))?)
    }

    /// Where the variable, field or cell that a text names now lies. An address names one byte.
    pub fn place_of(&self, text: &str) -> Result<Place> {
        refuse_register(text)?;
        Ok(self.address_of(text)?.0)
    }

    /// The sound register that a text such as `fm[0x28]` or `psg[1]` names, unless the game has a table
    /// or a variable of that name.
    pub fn sound_register_of(&self, text: &str) -> Result<Option<SoundRegister>> {
        let text = text.trim();
        let Some((chip, number)) = text.strip_suffix(']').and_then(|it| it.split_once('[')) else {
            return Ok(None);
        };
        let chip = chip.trim().trim_start_matches('$').to_lowercase();
        if !matches!(&*chip, "fm" | "psg") || self.compile(text).is_ok() {
            return Ok(None);
        }
        let number = self.compile(number)?.constant().map(|number| number.integer());
        Ok(Some(match (&*chip, number) {
            ("fm", Some(number @ (0x21..=0xB6 | 0x130..=0x1B6))) => {
                SoundRegister::Fm(number as u16)
            }
            ("fm", _) => bail!(
                "the YM2612's registers go from 0x21 to 0xB6, and for channels 4 to 6 from 0x130 to 0x1B6"
            ),
            (_, Some(number @ 0..8)) => SoundRegister::Psg(number as u8),
            _ => bail!("the PSG's registers go from 0 to 7: each channel's tone, then its volume"),
        }))
    }

    /// An address to be stopped at or read from, with how it was given.
    pub fn address_of(&self, text: &str) -> Result<(Place, Given)> {
        Ok(self.with_reader(Purpose::Act, |reader| reader.place(text))?)
    }

    /// The bytes of an address, a variable or a range.
    pub fn range_of(&self, text: &str, purpose: Purpose) -> Result<AddressRange> {
        self.with_reader(purpose, |reader| reader.range(text))
    }

    /// So many bytes from the start of a range, if its memory has them.
    pub fn resized(&self, range: AddressRange, bytes: i64) -> Result<AddressRange> {
        range.resized(bytes, &self.play.machine())
    }

    /// Where a go-to field of code leads.
    pub fn code_address_of(&self, text: &str) -> Result<Address> {
        if let Some(function) = self.play.symbols().functions_named(text.trim()).next() {
            return Ok(function.start);
        }
        Ok(self.with_reader(Purpose::GoTo, |reader| reader.place(text))?.0.location.address)
    }

    /// The expression for a typed watch. An address in RAM stands for the byte there, since the
    /// number itself would never change.
    pub fn worth_watching(&self, text: &str) -> Result<String> {
        let text = text.trim();
        let compiled = self.compile(text);
        let is_value =
            |it: &Expression| it.constant().is_none() || it.type_id().pointee().is_some();
        if !compiled.as_ref().is_ok_and(is_value)
            && let Ok((Place { location, .. }, Given::Number | Given::Pointer)) =
                self.address_of(text)
            && location.space == Space::Bus
            && location.address.in_work_ram().is_some()
        {
            let is_word =
                text.chars().all(|letter| letter.is_alphanumeric() || "_$".contains(letter));
            return Ok(match compiled {
                Ok(_) if is_word => format!("*(u8*){text}"),
                Ok(_) => format!("*(u8*)({text})"),
                Err(_) => format!("*(u8*){location}"),
            });
        }
        Ok(compiled.map(|_| text.into())?)
    }

    /// What a place holds now.
    pub fn cell_at(&self, place: Place) -> Cell {
        Reader::new(&self.scope().types, &self.play.machine()).cell(place)
    }

    /// A value at the end of each frame, or `None` where it could not be read. It replays them.
    pub fn series(&self, expression: &Expression, frames: Range<u64>) -> Vec<(u64, Option<f64>)> {
        let mut points = Vec::new();
        self.play.replay(frames, |frame, player| {
            points.push((frame, expression.scalar(&player.view()).ok().map(|value| value.real())));
        });
        points
    }

    /// Refuses an assignment that would be refused on any frame.
    pub fn check_assignment(&self, target: &str, value: &str) -> Result<()> {
        let Addressed { contents: target, .. } = self.addressed(target)?;
        let checked = self.scope().check_assignment(&target, value, &self.play.machine());
        checked.map_err(|cause| anyhow!(cause))
    }

    /// `None` if the answer depends on probes, and the game is not followed closely enough for them.
    pub fn truth_if_known(&self, condition: &Expression) -> Option<Result<bool, Fault>> {
        self.play.read_if_known(|machine| condition.is_true(machine))
    }

    /// The variables, fields and sums in an expression, with their present values.
    pub fn operands(&self, text: &str) -> Vec<(String, Cell)> {
        self.scope().operands(text, &self.play.machine())
    }

    /// A condition that holds while an expression has the value that it has now, if that is a
    /// number or an enumerator.
    pub fn condition_for_present_value(&self, text: &str) -> Option<String> {
        let value = self.evaluate(text).ok()?.value;
        let is_plain =
            text.chars().all(|letter| letter.is_alphanumeric() || "_.[]".contains(letter));
        let condition =
            if is_plain { format!("{text} == {value}") } else { format!("({text}) == {value}") };
        let is_stable = matches!(value, Value::Integer(_) | Value::Real(_) | Value::Named(..));
        (is_stable && self.holds(&self.compile_condition(&condition).ok()?)).then_some(condition)
    }
}
