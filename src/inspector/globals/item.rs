//! A variable or a part of one, with its name and its place but not yet its value.

use crate::inspector::Inspector;
use crate::symbols::machine::Location;
use crate::symbols::types::{Kind, TypeId, Types};
use crate::symbols::value::Place;

/// No array in work RAM has more, whatever its type claims.
const MOST_ELEMENTS: u32 = 0x1_0000;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Item {
    /// As in C: `actors[3].x`.
    pub name: String,
    /// Plain bytes have the type `void`.
    pub place: Place,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Shape {
    Scalar,
    Struct,
    Array { element: TypeId, length: u32 },
}

impl Item {
    pub(super) fn new(name: String, place: Place, types: &Types) -> Self {
        let array =
            |element, length: u32| Shape::Array { element, length: length.min(MOST_ELEMENTS) };
        let shape = match *types.kind(place.type_id) {
            Kind::Struct(_) => Shape::Struct,
            Kind::Array { element, length } => array(element, length),
            Kind::Void => array(TypeId::U8, place.size),
            _ => Shape::Scalar,
        };
        Self { name, place, shape }
    }

    pub fn is_scalar(&self) -> bool {
        self.shape == Shape::Scalar
    }

    pub fn is_plain_bytes(&self) -> bool {
        self.place.type_id == TypeId::VOID
    }

    /// An array of `char`, which may read as a string.
    pub fn holds_characters(&self, types: &Types) -> bool {
        match self.shape {
            Shape::Array { element, .. } => *types.kind(element) == Kind::Character,
            _ => false,
        }
    }

    pub fn type_name(&self, types: &Types) -> String {
        match self.place.size {
            1 if self.is_plain_bytes() => "1 byte".into(),
            size if self.is_plain_bytes() => format!("{size} bytes"),
            _ => types.name(self.place.type_id),
        }
    }

    pub(super) fn holds_same_number_as(&self, other: &Self, types: &Types) -> bool {
        let meaning = |Place { location, size, type_id, .. }| (location, size, types.kind(type_id));
        self.is_scalar() && meaning(self.place) == meaning(other.place)
    }

    /// Empty unless it is a struct.
    pub(super) fn fields(&self, types: &Types) -> Vec<Self> {
        fields_at(self.place.location, self.place.type_id, &format!("{}.", self.name), types)
    }

    /// Those of the struct at `target`, to which this points.
    pub(super) fn fields_behind(&self, target: Location, types: &Types) -> Vec<Self> {
        let pointee = self.place.type_id.pointee().unwrap_or(TypeId::VOID);
        fields_at(target, pointee, &format!("{}->", self.name), types)
    }

    /// Empty unless it is an array.
    pub(super) fn elements<'a>(&'a self, types: &'a Types) -> impl Iterator<Item = Self> + 'a {
        let (element, length) = match self.shape {
            Shape::Array { element, length } => (element, length),
            _ => (TypeId::VOID, 0),
        };
        (0..length).map(move |index| self.element(element, index, types))
    }

    pub(super) fn element(&self, element: TypeId, index: u32, types: &Types) -> Self {
        let location = self.place.location.offset(index.wrapping_mul(types.size(element)));
        let place = Place::new(types, location, element, None);
        Self::new(format!("{}[{index}]", self.name), place, types)
    }

    /// One that gives this item, or none. Its name may not do: a table of that name can count rows
    /// otherwise, plain bytes have no index, and an assembler's name is only an address.
    pub fn expression(&self, inspector: &Inspector) -> Option<String> {
        let type_name = inspector.profile().scope.types.name(self.place.type_id);
        let cast = format!("*({type_name}*){}", self.place.location.address);
        [self.name.clone(), cast].into_iter().find(|text| {
            inspector.expressions().place_of(text).is_ok_and(|place| place == self.place)
        })
    }
}

fn fields_at(start: Location, type_id: TypeId, prefix: &str, types: &Types) -> Vec<Item> {
    let fields = types.fields(type_id).unwrap_or_default().iter().map(|field| {
        let place = Place::new(types, start.offset(field.offset), field.type_id, field.bits);
        Item::new(format!("{prefix}{}", field.name), place, types)
    });
    fields.collect()
}
