//! The types of a ROM's data, in one arena. They come from DWARF, the source or a profile.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// A type in the arena, behind any number of pointers. Pointer types thus need no entry, and an
/// expression can take an address without changing the arena.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeId {
    index: u32,
    pointers: u8,
}

impl TypeId {
    pub(crate) const VOID: Self = Self::at(0);
    pub(crate) const FUNCTION: Self = Self::at(1);
    /// The result of arithmetic on integers.
    pub(crate) const INTEGER: Self = Self::at(2);
    /// The result of arithmetic on fractions.
    pub(crate) const REAL: Self = Self::at(3);
    pub(crate) const TEXT: Self = Self::at(4);
    pub(crate) const U8: Self = Self::at(5);
    pub(crate) const U16: Self = Self::at(6);
    pub(crate) const U32: Self = Self::at(7);

    const fn at(index: u32) -> Self {
        Self { index, pointers: 0 }
    }

    pub(crate) fn pointer(self) -> Self {
        Self { pointers: self.pointers.saturating_add(1), ..self }
    }

    pub(crate) fn pointee(self) -> Option<Self> {
        Some(Self { pointers: self.pointers.checked_sub(1)?, ..self })
    }
}

pub(crate) type Enumerators = Arc<[(Arc<str>, i64)]>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Kind {
    /// Also a struct that is declared and never defined.
    Void,
    Function,
    Integer {
        signed: bool,
    },
    /// Plain `char`, whose arrays are text.
    Character,
    Fixed {
        signed: bool,
        fraction_bits: u8,
    },
    Float,
    /// A string that an expression made. It has no place in memory.
    Text,
    Enum {
        signed: bool,
        values: Enumerators,
    },
    Pointer,
    Array {
        element: TypeId,
        length: u32,
    },
    /// Also a union or a class. Base classes and anonymous members are flattened into it.
    Struct(Arc<[Field]>),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: Arc<str>,
    pub(crate) offset: u32,
    pub(crate) type_id: TypeId,
    pub(crate) bits: Option<Bits>,
}

/// A bit field within the fewest bytes that hold it, read as one big-endian number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Bits {
    pub(crate) shift: u8,
    pub(crate) width: u8,
}

impl Bits {
    /// The byte offset and the bits of a field that starts `first` bits into its struct.
    pub(crate) fn starting_at(first: u32, width: u8) -> (u32, Self) {
        let width = width.clamp(1, 56);
        let end = (first % 8) as u8 + width;
        (first / 8, Self { shift: end.next_multiple_of(8) - end, width })
    }

    pub(crate) fn bytes(self) -> u32 {
        u32::from(self.shift + self.width).div_ceil(8)
    }

    /// Where they lie in their bytes, read as one big-endian number.
    pub(crate) fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width) << self.shift
    }

    /// Such a number as those bytes.
    pub(crate) fn bytes_of(self, number: u64) -> Vec<u8> {
        number.to_be_bytes()[8 - self.bytes() as usize..].to_vec()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Type {
    pub(crate) name: String,
    pub(crate) size: u32,
    pub(crate) kind: Kind,
}

/// The customary fixed-point types, with their size and fraction bits. C knows them as integers.
const FIXED_POINT: [(&str, u32, u8); 8] = [
    ("fix16", 2, 6),
    ("f16", 2, 6),
    ("fix32", 4, 10),
    ("f32", 4, 10),
    ("fastfix16", 2, 8),
    ("ff16", 2, 8),
    ("fastfix32", 4, 16),
    ("ff32", 4, 16),
];

/// Arrays of arrays may nest this deep.
const MOST_DIMENSIONS: usize = 8;

#[derive(Clone, Debug)]
pub(crate) struct Types {
    all: Vec<Type>,
    by_name: HashMap<String, TypeId>,
    /// The names that only the source gives.
    source_names: HashSet<String>,
    /// A built-in profile speaks of its engine's types, whatever a game calls its own.
    pub(crate) hides_source_names: bool,
    /// A pointer to `char` is shown as its text.
    pub(crate) shows_text: bool,
    /// Structs that the source takes from its library. The headers at hand may be of another
    /// version than the build's, so a profile's declaration replaces them.
    library_structs: HashSet<TypeId>,
}

impl Default for Types {
    /// The types that an expression may name without any symbols.
    fn default() -> Self {
        let mut types = Self {
            all: Vec::new(),
            by_name: HashMap::new(),
            source_names: HashSet::new(),
            hides_source_names: false,
            shows_text: false,
            library_structs: HashSet::new(),
        };
        let signed = Kind::Integer { signed: true };
        let unsigned = Kind::Integer { signed: false };
        // The first eight are `TypeId`'s constants, in order.
        for (names, size, kind) in [
            ("void", 0, &Kind::Void),
            ("a function", 0, &Kind::Function),
            ("s64,int64_t,long long", 8, &signed),
            ("double", 8, &Kind::Float),
            ("a string", 0, &Kind::Text),
            ("u8,uint8_t,unsigned char,bool", 1, &unsigned),
            ("u16,uint16_t,unsigned short", 2, &unsigned),
            ("u32,uint32_t,unsigned,unsigned int,unsigned long", 4, &unsigned),
            ("u64,uint64_t,unsigned long long", 8, &unsigned),
            ("s8,int8_t,signed char", 1, &signed),
            ("s16,int16_t,short,signed short", 2, &signed),
            ("s32,int32_t,int,long,signed,signed int,signed long", 4, &signed),
            ("char", 1, &Kind::Character),
            ("float", 4, &Kind::Float),
        ] {
            let id = types.add(names.split(',').next().unwrap_or(names), size, kind.clone());
            names.split(',').for_each(|name| types.set_name(name, id));
        }
        for (name, size, fraction_bits) in FIXED_POINT {
            let id = types.add(name, size, Kind::Fixed { signed: true, fraction_bits });
            types.set_name(name, id);
            types.set_name(&format!("v{name}"), id);
        }
        types
    }
}

impl Types {
    pub(crate) fn add(&mut self, name: &str, size: u32, kind: Kind) -> TypeId {
        self.all.push(Type { name: name.to_owned(), size, kind });
        TypeId::at(self.all.len() as u32 - 1)
    }

    pub(super) fn add_from_library(&mut self, name: &str) -> TypeId {
        let id = self.add(name, 0, Kind::Void);
        self.library_structs.insert(id);
        id
    }

    /// An empty struct for a profile to fill in. Pointers to the library's of that name lead to it.
    pub(crate) fn declare_struct(&mut self, name: &str) -> TypeId {
        // What has a size may be a member of other structs, which would be left with a wrong one.
        let is_replaceable =
            |id: &TypeId| self.library_structs.contains(id) && !self.is_embedded(*id);
        let id = self
            .by_name
            .get(name)
            .copied()
            .filter(is_replaceable)
            .unwrap_or_else(|| self.add(name, 0, Kind::Void));
        self.library_structs.remove(&id);
        *self.get_mut(id) = Type { name: name.to_owned(), size: 0, kind: Kind::Void };
        self.set_name(name, id);
        id
    }

    fn is_embedded(&self, id: TypeId) -> bool {
        self.all.iter().any(|other| match &other.kind {
            Kind::Array { element, .. } => *element == id,
            Kind::Struct(fields) => fields.iter().any(|field| field.type_id == id),
            _ => false,
        })
    }

    pub(crate) fn add_array(&mut self, element: TypeId, length: u32) -> TypeId {
        if self.dimensions(element).0.len() >= MOST_DIMENSIONS {
            return TypeId::VOID;
        }
        self.add("", self.size(element).saturating_mul(length), Kind::Array { element, length })
    }

    /// The type that `typedef target name` makes.
    pub(super) fn add_alias(&mut self, name: &str, target: TypeId) -> TypeId {
        let size = self.size(target);
        let signed = match *self.kind(target) {
            Kind::Integer { signed } => signed,
            // `typedef char s8` makes a number.
            Kind::Character => true,
            // From source, a struct is named before it is laid out.
            Kind::Struct(_) | Kind::Enum { .. } | Kind::Void
                if self.all[target.index as usize].name.is_empty() =>
            {
                name.clone_into(&mut self.get_mut(target).name);
                return target;
            }
            _ => return target,
        };
        // SGDK spells the volatile ones with a `v` in front.
        let plain = name.strip_prefix('v').unwrap_or(name);
        let kind = match FIXED_POINT.iter().find(|fixed| (fixed.0, fixed.1) == (plain, size)) {
            Some(&(_, _, fraction_bits)) => Kind::Fixed { signed, fraction_bits },
            None => Kind::Integer { signed },
        };
        self.add(name, size, kind)
    }

    /// Gives a new meaning to every scalar type of this name and size, in every struct that uses it.
    pub(crate) fn reinterpret(&mut self, name: &str, size: u32, kind: &Kind) {
        let is_fixed_point = FIXED_POINT.iter().any(|fixed| fixed.0 == name);
        let is_meant =
            |known: &str| known == name || is_fixed_point && known.strip_prefix('v') == Some(name);
        for known in self.all.iter_mut().filter(|known| is_meant(&known.name) && known.size == size)
        {
            if matches!(known.kind, Kind::Integer { .. } | Kind::Fixed { .. } | Kind::Enum { .. }) {
                known.kind = kind.clone();
            }
        }
    }

    pub(crate) fn get_mut(&mut self, id: TypeId) -> &mut Type {
        &mut self.all[id.index as usize]
    }

    pub(crate) fn set_name(&mut self, name: &str, id: TypeId) {
        self.source_names.remove(name);
        self.by_name.insert(name.to_owned(), id);
    }

    /// A name that has a meaning keeps it.
    pub(super) fn name_from_source(&mut self, name: &str, id: TypeId) {
        if self.named(name).is_none() {
            self.set_name(name, id);
            self.source_names.insert(name.to_owned());
        }
    }

    /// Whether DWARF or a profile has a type of this name.
    pub(crate) fn is_certain(&self, name: &str) -> bool {
        self.named(name).is_some() && !self.source_names.contains(name)
    }

    /// Looks up a typedef, a tag, or a tag with its keyword (`struct Actor`).
    pub(crate) fn named(&self, name: &str) -> Option<TypeId> {
        let is_hidden = self.hides_source_names && self.source_names.contains(name);
        self.by_name.get(name).copied().filter(|_| !is_hidden)
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        self.by_name.keys().map(String::as_str)
    }

    pub(crate) fn kind(&self, id: TypeId) -> &Kind {
        if id.pointers > 0 { &Kind::Pointer } else { &self.all[id.index as usize].kind }
    }

    pub(crate) fn size(&self, id: TypeId) -> u32 {
        if id.pointers > 0 { 4 } else { self.all[id.index as usize].size }
    }

    pub(crate) fn fields(&self, id: TypeId) -> Option<&[Field]> {
        if let Kind::Struct(fields) = self.kind(id) { Some(fields) } else { None }
    }

    pub(crate) fn is_signed(&self, id: TypeId) -> bool {
        match *self.kind(id) {
            Kind::Integer { signed } | Kind::Fixed { signed, .. } | Kind::Enum { signed, .. } => {
                signed
            }
            Kind::Character => true,
            _ => false,
        }
    }

    /// An array's lengths, outermost first, and its innermost element. Other types have no lengths.
    pub(crate) fn dimensions(&self, mut id: TypeId) -> (Vec<u32>, TypeId) {
        let mut lengths = Vec::new();
        while let Kind::Array { element, length } = *self.kind(id) {
            lengths.push(length);
            id = element;
        }
        (lengths, id)
    }

    /// Whether the 68000 would fault on this type at an odd address.
    pub(crate) fn needs_even_address(&self, id: TypeId) -> bool {
        let is_wide = |id| {
            let element = self.dimensions(id).1;
            self.fields(element).is_none() && self.size(element) > 1
        };
        match self.fields(id) {
            Some(fields) => {
                fields.iter().any(|field| field.bits.is_none() && is_wide(field.type_id))
            }
            None => is_wide(id),
        }
    }

    /// The type as C would spell it in a cast.
    pub(crate) fn name(&self, id: TypeId) -> String {
        let (lengths, element) = self.dimensions(TypeId::at(id.index));
        let name = &self.all[element.index as usize].name;
        let stars = |id: TypeId| "*".repeat(id.pointers.into());
        let lengths: String = lengths.iter().map(|length| format!("[{length}]")).collect();
        let name = if name.is_empty() { "(unnamed)" } else { name };
        format!("{name}{}{lengths}{}", stars(element), stars(id))
    }
}
