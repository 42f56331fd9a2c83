//! A C declaration, as parsed by tree-sitter. Constant expressions stay text, since what their
//! names mean depends on the unit.

use super::outline::{Attributes, Initialiser, NO_NAME, Reduced};
use std::ops::RangeInclusive;
use std::rc::Rc;
use tree_sitter::{Node, Parser};

/// Of structs within structs, and of the pointers, arrays and brackets around one name.
const DEEPEST_NESTING: usize = 32;
/// In bytes, without initialisers.
const LONGEST_DECLARATION: usize = 1 << 20;

#[derive(Debug)]
pub(super) struct Declaration {
    pub(super) specifier: Specifier,
    pub(super) declarators: Vec<Declarator>,
    pub(super) is_typedef: bool,
    pub(super) is_extern: bool,
    pub(super) is_static: bool,
    /// The number of the file in which it was first met.
    pub(super) file: u32,
}

#[derive(Debug)]
pub(super) enum Specifier {
    /// A typedef's name, or C's own words such as `unsigned short`.
    Named(String),
    /// A struct, union or enum that is defined elsewhere, by its tag.
    Tag(String),
    Definition(Rc<Definition>),
}

/// A struct, union or enum with its body.
#[derive(Debug)]
pub(super) struct Definition {
    pub(super) keyword: &'static str,
    pub(super) tag: Option<String>,
    pub(super) body: Body,
    pub(super) attributes: Attributes,
    /// The alignment that `#pragma pack` allows, or 0.
    pub(super) packing: u8,
    pub(super) file: u32,
}

#[derive(Debug)]
pub(super) enum Body {
    Members(Vec<Members>),
    /// With C23's underlying type, if it has one. Each name has its value, if that is written.
    Enumerators(Option<String>, Vec<(String, Option<String>)>),
}

/// One line of a struct. Without declarators, it is an anonymous member.
#[derive(Debug)]
pub(super) struct Members {
    pub(super) specifier: Specifier,
    pub(super) declarators: Vec<Declarator>,
}

#[derive(Debug, Default)]
pub(super) struct Declarator {
    /// Empty for a bit field without a name.
    pub(super) name: String,
    /// In the order in which they apply to the specifier's type.
    pub(super) derivations: Vec<Derivation>,
    pub(super) bit_width: Option<String>,
    pub(super) attributes: Attributes,
    pub(super) initialiser: Option<Initialiser>,
}

#[derive(Debug, PartialEq)]
pub(super) enum Derivation {
    Pointer,
    /// With its length, if that is written.
    Array(Option<String>),
    Function,
}

pub(super) fn new_parser() -> Option<Parser> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_c::LANGUAGE.into()).ok()?;
    Some(parser)
}

/// `None` for what is not a declaration, or is not understood in full.
pub(super) fn parse(parser: &mut Parser, reduced: &Reduced, file: u32) -> Option<Declaration> {
    if reduced.text.len() > LONGEST_DECLARATION {
        return None;
    }
    let tree = parser.parse(&reduced.text, None)?;
    let node = tree.root_node().named_child(0)?;
    let reader = Reader { reduced, file };
    let Members { specifier, mut declarators } = reader.members(node, 0)?;
    declarators.retain(|declarator| !declarator.name.is_empty());
    for (position, initialiser) in &reduced.initialisers {
        declarators.get_mut(*position)?.initialiser = Some(initialiser.clone());
    }
    let is_typedef = node.kind() == "type_definition";
    let Reduced { is_extern, is_static, .. } = *reduced;
    (!tree.root_node().has_error()).then_some(Declaration {
        specifier,
        declarators,
        is_typedef,
        is_extern,
        is_static,
        file,
    })
}

struct Reader<'a> {
    reduced: &'a Reduced,
    file: u32,
}

impl Reader<'_> {
    fn text(&self, node: Node) -> String {
        self.reduced.text[node.byte_range()].to_owned()
    }

    fn field_text(&self, node: Node, field: &str) -> Option<String> {
        node.child_by_field_name(field).map(|child| self.text(child))
    }

    /// All that stood before the tokens at these offsets.
    fn attributes(&self, places: &[RangeInclusive<usize>]) -> Attributes {
        let is_there = |at: &usize| places.iter().any(|place| place.contains(at));
        let found = self.reduced.attributes.iter().filter(|(at, _)| is_there(at));
        found.fold(Attributes::default(), |all, (_, one)| Attributes {
            is_packed: all.is_packed || one.is_packed,
            alignment: one.alignment.clone().or(all.alignment),
        })
    }

    fn members(&self, node: Node, depth: usize) -> Option<Members> {
        let type_node = node.child_by_field_name("type")?;
        let specifier = self.specifier(type_node, depth)?;
        // An attribute around the type holds for every name, unless it is the type's own.
        let before = type_node.start_byte();
        let is_defined_here = matches!(specifier, Specifier::Definition(_));
        let after = if is_defined_here { before } else { type_node.end_byte() + 1 };
        let mut declarators: Vec<Declarator> = Vec::new();
        let follows_type = |child: &Node| child.start_byte() >= type_node.end_byte();
        for child in node.named_children(&mut node.walk()).filter(follows_type) {
            let behind = child.start_byte() + 1..=child.end_byte() + 1;
            if child.kind() != "bitfield_clause" {
                let attributes = self.attributes(&[before..=before, after..=after, behind]);
                declarators.push(Declarator { attributes, ..self.declarator(child)? });
            } else {
                let last = declarators.last_mut()?;
                last.bit_width = Some(self.text(child.named_child(0)?));
                last.attributes.is_packed |= self.attributes(&[behind]).is_packed;
            }
        }
        Some(Members { specifier, declarators })
    }

    fn specifier(&self, node: Node, depth: usize) -> Option<Specifier> {
        let keyword = match node.kind() {
            "primitive_type" | "sized_type_specifier" | "type_identifier" => {
                return Some(Specifier::Named(self.text(node)));
            }
            "struct_specifier" => "struct",
            "union_specifier" => "union",
            "enum_specifier" => "enum",
            _ => return None,
        };
        let tag = self.field_text(node, "name");
        let Some(list) = node.child_by_field_name("body") else { return tag.map(Specifier::Tag) };
        let mut cursor = list.walk();
        let items = list.named_children(&mut cursor);
        let body = if keyword == "enum" {
            let enumerator =
                |it| Some((self.field_text(it, "name")?, self.field_text(it, "value")));
            let enumerators = items.map(enumerator).collect::<Option<_>>()?;
            Body::Enumerators(self.field_text(node, "underlying_type"), enumerators)
        } else if depth < DEEPEST_NESTING {
            Body::Members(items.map(|item| self.members(item, depth + 1)).collect::<Option<_>>()?)
        } else {
            return None;
        };
        let after_keyword = node.start_byte() + keyword.len() + 1;
        let after_body = list.end_byte() + 1;
        let attributes = self.attributes(&[after_keyword..=after_keyword, after_body..=after_body]);
        let packing = self.reduced.packing;
        let file = self.file;
        let definition = Definition { keyword, tag, body, attributes, packing, file };
        Some(Specifier::Definition(Rc::new(definition)))
    }

    fn declarator(&self, mut node: Node) -> Option<Declarator> {
        let mut derivations = Vec::new();
        for _ in 0..DEEPEST_NESTING {
            derivations.extend(match node.kind() {
                "identifier" | "field_identifier" | "type_identifier" | "primitive_type" => {
                    let name = Some(self.text(node)).filter(|name| name != NO_NAME);
                    let name = name.unwrap_or_default();
                    return Some(Declarator { name, derivations, ..Declarator::default() });
                }
                "pointer_declarator" => Some(Derivation::Pointer),
                "array_declarator" => Some(Derivation::Array(self.field_text(node, "size"))),
                "function_declarator" => Some(Derivation::Function),
                "parenthesized_declarator" => None,
                _ => return None,
            });
            node = node.child_by_field_name("declarator").or(node.named_child(0))?;
        }
        None
    }
}
