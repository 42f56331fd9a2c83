//! A profile as it is written. Every value keeps its place in the file, for errors.

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::{self, Deserializer, IntoDeserializer, Visitor, value};
use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;
use toml::Spanned;

/// In version 1, a scalar that only the source gives a type is read raw.
pub(crate) const VERSION: i64 = 2;

/// An expression, a name or a message. A number, `true` or `false` may go without quotes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Text {
    pub(super) text: String,
    pub(super) span: Range<usize>,
}

impl Text {
    /// A part of this text, in the same place.
    pub(super) fn part(&self, text: &str) -> Self {
        Self { text: text.trim().to_owned(), span: self.span.clone() }
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "expected text in quotes, or a number")]
        enum Written {
            Text(String),
            Integer(i64),
            Real(f64),
            Truth(bool),
        }
        let written = Spanned::<Written>::deserialize(input)?;
        let text = match written.get_ref() {
            Written::Text(text) => text.trim().to_owned(),
            Written::Integer(number) => number.to_string(),
            Written::Real(number) => number.to_string(),
            Written::Truth(truth) => u8::from(*truth).to_string(),
        };
        Ok(Self { text, span: written.span() })
    }
}

/// A list, whose brackets may be left out around a single item.
#[derive(Debug)]
pub(super) struct Several<T>(pub(super) Vec<T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Several<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        struct Items<T>(PhantomData<T>);
        impl<'de, T: Deserialize<'de>> Visitor<'de> for Items<T> {
            type Value = Vec<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("one item or a list of them")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
                T::deserialize(text.into_deserializer()).map(|item| vec![item])
            }

            fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
                T::deserialize(value::MapAccessDeserializer::new(map)).map(|item| vec![item])
            }

            fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Vec<T>, A::Error> {
                Vec::deserialize(value::SeqAccessDeserializer::new(items))
            }
        }
        input.deserialize_any(Items(PhantomData)).map(Self)
    }
}

#[derive(Debug, Default)]
pub(super) struct Texts(pub(super) Vec<Text>);

impl<'de> Deserialize<'de> for Texts {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let written = Spanned::<Several<String>>::deserialize(input)?;
        let text = |text: &String| Text { text: text.trim().to_owned(), span: written.span() };
        Ok(Self(written.get_ref().0.iter().map(text).collect()))
    }
}

/// A TOML table's entries, in the order of the file.
#[derive(Debug)]
pub(super) struct Named<T>(pub(super) Vec<(Text, T)>);

impl<T> Default for Named<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Named<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let mut entries: Vec<_> = IndexMap::<Text, T>::deserialize(input)?.into_iter().collect();
        entries.sort_by_key(|(name, _)| name.span.start);
        Ok(Self(entries))
    }
}

/// The whole file, or one of its parts.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Section {
    pub(super) version: Option<i64>,
    pub(super) engine: Option<Text>,
    pub(super) extends: Texts,
    /// Any one of these must hold.
    pub(super) when: Option<Spanned<Several<Condition>>>,
    /// Of the parts that are variants of one thing, only the first that applies is used.
    pub(super) variant_of: Option<Text>,
    pub(super) optional: Option<bool>,
    pub(super) types: Named<Type>,
    /// For each struct, more names for its fields.
    pub(super) field_names: Named<Named<Text>>,
    pub(super) text_pointers: Option<bool>,
    pub(super) labels: Named<Text>,
    pub(super) variables: Named<Text>,
    /// Each key is an address.
    pub(super) comments: Named<Text>,
    pub(super) scene: Option<Text>,
    pub(super) scene_loops: Texts,
    pub(super) wait: Texts,
    pub(super) phases: Phases,
    pub(super) tables: Named<Table>,
    pub(super) actors: Named<Table>,
    pub(super) not_actors: Texts,
    pub(super) automatic_tables: Option<bool>,
    pub(super) gauges: Named<Gauge>,
    pub(super) probe: Vec<Spanned<Probe>>,
    pub(super) check: Check,
    pub(super) scripts: Option<Scripts>,
    pub(super) part: Vec<Spanned<Section>>,
}

/// All that is given must hold.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Condition {
    pub(super) symbols: Texts,
    pub(super) types: Texts,
    pub(super) bytes: Texts,
    pub(super) that: Option<Text>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Type {
    pub(super) size: Option<Text>,
    pub(super) fields: Option<Named<Text>>,
    pub(super) base: Option<Text>,
    pub(super) fraction_bits: Option<u8>,
    pub(super) values: Option<Named<Text>>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Phases {
    pub(super) rename: Named<Text>,
    pub(super) only: Option<Texts>,
    pub(super) hide: Texts,
    pub(super) variable: Option<Text>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Table {
    pub(super) array: Option<Text>,
    pub(super) count: Option<Text>,
    pub(super) from: Option<Text>,
    pub(super) to: Option<Text>,
    pub(super) stride: Option<Text>,
    pub(super) pointers: Option<bool>,
    pub(super) list: Option<Text>,
    pub(super) tree: Option<Text>,
    pub(super) child: Option<Text>,
    pub(super) next: Option<Text>,
    pub(super) until: Option<Text>,
    pub(super) circular: Option<bool>,
    #[serde(rename = "type")]
    pub(super) row_type: Option<Text>,
    pub(super) live: Option<Text>,
    pub(super) index: Option<Text>,
    pub(super) fields: Option<Texts>,
    pub(super) columns: Named<Text>,
    pub(super) name: Option<Text>,
    pub(super) x: Option<Text>,
    pub(super) y: Option<Text>,
    pub(super) sprite: Option<Text>,
    pub(super) player: Option<Text>,
    pub(super) shown: Option<Text>,
    pub(super) tiles: Option<[Text; 2]>,
    pub(super) position: Option<[Text; 2]>,
    #[serde(rename = "box")]
    pub(super) bounds: Option<[Text; 4]>,
    pub(super) warnings: Vec<Warning>,
    pub(super) folded: bool,
    pub(super) optional: Option<bool>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Warning {
    pub(super) when: Text,
    pub(super) warn: Text,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Gauge {
    pub(super) value: Text,
    pub(super) limit: Text,
    #[serde(default)]
    pub(super) unit: String,
    pub(super) optional: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Probe {
    pub(super) enter: Texts,
    #[serde(rename = "return")]
    pub(super) leave: Texts,
    pub(super) label: Texts,
    pub(super) listed_in: Texts,
    pub(super) when: Option<Text>,
    pub(super) table: Option<Text>,
    pub(super) record: Named<Text>,
    pub(super) phase: Option<Text>,
    pub(super) warn: Option<Text>,
    pub(super) stop: Option<Text>,
    pub(super) optional: Option<bool>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Check {
    pub(super) library: Texts,
    pub(super) heap: Option<Heap>,
    pub(super) sprite_pool: Option<SpritePool>,
    pub(super) sprite_tiles: Option<SpriteTiles>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Heap {
    pub(super) start: Text,
    pub(super) reaches: Option<Text>,
    pub(super) size: Text,
    pub(super) in_use: Text,
    #[serde(default)]
    pub(super) allocate: Texts,
    #[serde(default)]
    pub(super) free: Texts,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpritePool {
    #[serde(rename = "type")]
    pub(super) sprite_type: Text,
    pub(super) first: Text,
    pub(super) count: Text,
    pub(super) stride: Option<Text>,
    pub(super) flags: Text,
    pub(super) in_use: Text,
    #[serde(default)]
    pub(super) read_on_release: Texts,
    pub(super) callback: Option<Text>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SpriteTiles {
    pub(super) first: Text,
    pub(super) count: Text,
    pub(super) table: Text,
    pub(super) game_loads: Option<Text>,
    #[serde(default)]
    pub(super) loaders: Texts,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Scripts {
    pub(super) files: Texts,
    /// Lines, by file.
    pub(super) events: Named<Vec<u32>>,
    pub(super) parts: Option<Text>,
    pub(super) hidden_locals: Texts,
    pub(super) numbered_locals: Texts,
    pub(super) names: Named<Text>,
    pub(super) conditions: Option<Text>,
    pub(super) running: Option<Text>,
    pub(super) shared: Vec<Sharer>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Sharer {
    pub(super) name: Text,
    pub(super) function: Text,
    pub(super) running: Text,
    #[serde(default)]
    pub(super) lines: Named<Text>,
}
