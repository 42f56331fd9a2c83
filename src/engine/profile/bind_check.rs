//! What a profile tells the checker: its engine's functions, heap, pool of sprites and their tiles.

use super::bind::{Binder, Bound};
use super::format::{self, Text, Texts};
use crate::debug::check::facts::{
    FunctionNames, HeapFacts, SpriteField, SpritePoolFacts, SpriteTileFacts,
};
use crate::symbols::expression::Wanted;
use crate::symbols::names::suggestion;
use crate::symbols::types::Field;

const POINTER_BYTES: u32 = 4;

impl Binder<'_> {
    pub(super) fn bind_check(&mut self, check: &format::Check) -> Bound {
        let library = self.function_names(&check.library)?;
        let heap = self.section(&check.heap, Self::heap_facts)?;
        let sprite_pool = self.section(&check.sprite_pool, Self::sprite_pool_facts)?;
        let sprite_tiles = self.section(&check.sprite_tiles, Self::sprite_tile_facts)?;
        let facts = &mut self.profile.check;
        facts.library.0.extend(library.0);
        facts.heap = heap.or(facts.heap.take());
        facts.sprite_pool = sprite_pool.or(facts.sprite_pool.take());
        facts.sprite_tiles = sprite_tiles.or(facts.sprite_tiles.take());
        Ok(())
    }

    fn section<W, T>(
        &mut self,
        written: &Option<W>,
        bind: fn(&mut Self, &W) -> Bound<T>,
    ) -> Bound<Option<T>> {
        written
            .as_ref()
            .map_or(Ok(None), |written| self.attempt(None, |binder| bind(binder, written)))
    }

    /// These need not exist, since an optimiser may have inlined them.
    fn function_names(&self, names: &Texts) -> Bound<FunctionNames> {
        let name = |name: &Text| match name.text.strip_suffix('*').unwrap_or(&name.text) {
            stem if stem.is_empty() || stem.contains(['*', ' ']) => Err(self.error(
                &name.span,
                format!(
                    "`{}` names no function; write a name, or its beginning and then `*`",
                    name.text
                ),
            )),
            _ => Ok(name.text.clone()),
        };
        names.0.iter().map(name).collect::<Bound<_>>().map(FunctionNames)
    }

    fn even_offset_in_ram(&self, text: &Text) -> Bound<u16> {
        let address = self.address(text)?;
        address.in_work_ram().filter(|offset| offset % 2 == 0).ok_or_else(|| {
            self.error(
                &text.span,
                format!(
                    "a heap cannot have a header at {address}; give an even address in work RAM"
                ),
            )
        })
    }

    fn header_mask(&self, text: &Text) -> Bound<u16> {
        u16::try_from(self.constant(text)?).ok().filter(|&mask| mask != 0).ok_or_else(|| {
            self.error(
                &text.span,
                format!(
                    "`{}` is no mask for a header of 16 bits; give one from 1 to 0xFFFF",
                    text.text
                ),
            )
        })
    }

    fn heap_facts(&mut self, heap: &format::Heap) -> Bound<HeapFacts> {
        let start = self.even_offset_in_ram(&heap.start)?;
        let least_end =
            heap.reaches.as_ref().map_or(Ok(start), |it| self.even_offset_in_ram(it))?;
        let (size_mask, in_use_mask) =
            (self.header_mask(&heap.size)?, self.header_mask(&heap.in_use)?);
        if size_mask & in_use_mask != 0 {
            return Err(self.error(
                &heap.in_use.span,
                "`size` and `in_use` share a bit; give each its own bits of the header",
            ));
        }
        Ok(HeapFacts {
            start,
            least_end,
            size_mask,
            in_use_mask,
            allocate: self.function_names(&heap.allocate)?,
            free: self.function_names(&heap.free)?,
        })
    }

    fn field_named<'a>(&self, fields: &'a [Field], name: &Text) -> Bound<&'a Field> {
        fields.iter().find(|field| *field.name == name.text).ok_or_else(|| {
            let near = suggestion(&name.text, fields.iter().map(|field| &*field.name));
            self.missing(name, format!("the sprite's type has no field `{}`{near}", name.text))
        })
    }

    /// Engines gain and lose fields, so where things are optional, one that is missing is passed over.
    fn field_if_any<'a>(&self, fields: &'a [Field], name: &Text) -> Bound<Option<&'a Field>> {
        match self.field_named(fields, name) {
            Err(_) if self.is_optional => Ok(None),
            field => field.map(Some),
        }
    }

    fn sprite_pool_facts(&mut self, pool: &format::SpritePool) -> Bound<SpritePoolFacts> {
        let type_id = self.sized_type(&pool.sprite_type)?;
        let types = &self.profile.scope.types;
        let Some(fields) = types.fields(type_id) else {
            let message =
                format!("`{}` is no struct; give the type of one sprite", pool.sprite_type.text);
            return Err(self.error(&pool.sprite_type.span, message));
        };
        let size = types.size(type_id);
        let flags = self.field_named(fields, &pool.flags)?;
        let (bit, flag_bytes) = (self.constant(&pool.in_use)? as u64, types.size(flags.type_id));
        let byte = bit.trailing_zeros() / 8;
        if !bit.is_power_of_two()
            || byte >= flag_bytes
            || flags.bits.is_some()
            || flags.offset + flag_bytes > size
        {
            let message = format!(
                "`{}` is not one bit of `{}`; give a mask such as 0x80, of a field that is no bit field",
                pool.in_use.text, flags.name
            );
            return Err(self.error(&pool.in_use.span, message));
        }
        let mut read_on_release = Vec::new();
        for name in &pool.read_on_release.0 {
            read_on_release.extend(self.field_if_any(fields, name)?.map(|field| field.offset));
        }
        let callback =
            pool.callback.as_ref().map_or(Ok(None), |name| self.field_if_any(fields, name))?;
        if let (Some(name), Some(field)) = (&pool.callback, callback)
            && (types.size(field.type_id) != POINTER_BYTES || field.offset + POINTER_BYTES > size)
        {
            let message =
                format!("`{}` is no pointer; name the field that points to a function", name.text);
            return Err(self.error(&name.span, message));
        }
        let describe = |field: &Field| SpriteField {
            name: field.name.clone(),
            bytes: field.offset..field.offset + types.size(field.type_id),
            is_read_on_release: read_on_release.contains(&field.offset),
        };
        let own_size = pool.sprite_type.part(&size.to_string());
        let stride = pool.stride.as_ref().unwrap_or(&own_size);
        Ok(SpritePoolFacts {
            layout: [self.number(&pool.first)?, self.number(stride)?, self.number(&pool.count)?],
            size,
            fields: fields.iter().map(describe).collect(),
            flag_offset: flags.offset + flag_bytes - 1 - byte,
            flag_mask: (bit >> (8 * byte)) as u8,
            callback_offset: callback.map(|field| field.offset),
        })
    }

    fn sprite_tile_facts(&mut self, written: &format::SpriteTiles) -> Bound<SpriteTileFacts> {
        let name = &written.table;
        let Some((table, _)) = self.tables.get(&*name.text) else {
            return Err(self.missing(
                name,
                format!(
                    "there is no table `{}`; declare it in this part or an earlier one",
                    name.text
                ),
            ));
        };
        let Some(tiles) = table.actor.tiles.clone() else {
            let message = format!(
                "the table `{}` does not give its sprites' tiles; add `tiles = [FIRST, COUNT]` to it",
                name.text
            );
            return Err(self.error(&name.span, message));
        };
        let about_sprite = |text| self.about(&table.shape.row, text, Wanted::Number);
        let symbols = &self.profile.scope.symbols;
        let functions = symbols.functions().iter().map(|function| &function.name);
        let mut present = functions.chain(symbols.inlines.calls().iter().map(|call| &call.name));
        let loaders = self.function_names(&written.loaders)?;
        Ok(SpriteTileFacts {
            region: [self.number(&written.first)?, self.number(&written.count)?],
            sprites: table.shape.rows.clone(),
            tiles,
            game_loads: written.game_loads.as_ref().map(about_sprite).transpose()?,
            loaders: if present.any(|name| loaders.contains(name)) {
                loaders
            } else {
                FunctionNames::default()
            },
        })
    }
}
