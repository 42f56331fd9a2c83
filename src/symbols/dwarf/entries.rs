//! DWARF's entries as one flat tree, with the attributes that we use, and its line tables.

use crate::symbols::code_map::{FileId, Lines, SourceLine, joined};
use gimli::{AttributeValue, DwTag};
use std::iter::successors;
use std::ops::Range;

type Reader<'a> = gimli::EndianSlice<'a, gimli::BigEndian>;
type UnitRef<'u, 'a> = gimli::UnitRef<'u, Reader<'a>>;

/// Chains of references are cut here, since a damaged file can make them loop.
pub(super) const LONGEST_CHAIN: usize = 64;

pub(super) struct Unit {
    pub(super) folder: String,
    pub(super) file: FileId,
}

#[derive(Default)]
pub(super) struct Entry<'a> {
    offset: usize,
    parent: Option<usize>,
    /// The index after its last descendant.
    end: usize,
    /// The offset of the entry that this one completes or is an instance of.
    origin: Option<usize>,
    type_offset: Option<usize>,
    tag: u16,
    pub(super) unit: usize,
    pub(super) name: Option<&'a str>,
    pub(super) byte_size: Option<u32>,
    pub(super) encoding: Option<gimli::DwAte>,
    /// An enumerator's or a constant's value, or an array's length.
    pub(super) number: Option<i64>,
    pub(super) member_offset: Option<u32>,
    pub(super) bit_offset: i64,
    pub(super) bit_size: Option<u8>,
    pub(super) address: Option<u32>,
    pub(super) ranges: Vec<Range<u32>>,
    /// A variable's locations, or a function's frame base, each with the code in which it holds.
    pub(super) locations: Vec<(Range<u32>, &'a [u8])>,
    pub(super) called_from: Option<SourceLine>,
    /// The length of a function that the linker dropped.
    pub(super) dropped_length: Option<u32>,
    pub(super) is_declaration: bool,
    pub(super) is_external: bool,
}

impl Entry<'_> {
    pub(super) fn tag(&self) -> DwTag {
        DwTag(self.tag)
    }
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    /// In order of offset, which is depth first.
    pub(super) all: Vec<Entry<'a>>,
    pub(super) units: Vec<Unit>,
}

impl<'a> Entries<'a> {
    /// A damaged unit does not keep the later ones from being read.
    pub(super) fn read(
        &mut self,
        dwarf: &gimli::Dwarf<Reader<'a>>,
        lines: &mut Lines,
    ) -> gimli::Result<()> {
        let mut headers = dwarf.units();
        let mut outcome = Ok(());
        while let Some(header) = headers.next()? {
            outcome = outcome.and(
                dwarf.unit(header).and_then(|unit| self.read_unit(unit.unit_ref(dwarf), lines)),
            );
        }
        outcome
    }

    fn read_unit(&mut self, unit: UnitRef<'_, 'a>, lines: &mut Lines) -> gimli::Result<()> {
        let folder = unit.comp_dir.map(text).unwrap_or_default();
        let file = lines.add_file(&folder, &unit.name.map(text).unwrap_or_default());
        let files = read_files(unit, &folder, lines);
        self.units.push(Unit { folder, file });
        let mut open: Vec<usize> = Vec::new();
        let mut cursor = unit.entries();
        while let Some(raw) = cursor.next_dfs()? {
            open.truncate(raw.depth().max(0) as usize);
            let mut entry = entry(unit, raw, &files);
            entry.unit = self.units.len() - 1;
            entry.parent = open.last().copied();
            // A dropped function's blocks count from address 0, and so may seem to be in kept code.
            if open.iter().any(|&outer| self.all[outer].dropped_length.is_some()) {
                entry.ranges.clear();
            }
            if open.len() < LONGEST_CHAIN {
                open.push(self.all.len());
            }
            entry.end = self.all.len() + 1;
            self.all.push(entry);
            let end = self.all.len();
            open.iter().for_each(|&ancestor| self.all[ancestor].end = end);
        }
        read_lines(unit, &files, lines)
    }

    pub(super) fn tagged(&self, tag: DwTag) -> impl Iterator<Item = (usize, &Entry<'a>)> {
        self.all.iter().enumerate().filter(move |(_, entry)| entry.tag() == tag)
    }

    fn at_offset(&self, offset: usize) -> Option<usize> {
        self.all.binary_search_by_key(&offset, |entry| entry.offset).ok()
    }

    pub(super) fn children(&self, parent: usize) -> impl Iterator<Item = usize> {
        let inside = move |child: usize| (child < self.all[parent].end).then_some(child);
        successors(inside(parent + 1), move |&child| inside(self.all[child].end))
    }

    pub(super) fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(self.all[index].parent, |&parent| self.all[parent].parent)
    }

    /// The entry itself, then those from which it inherits attributes.
    pub(super) fn origins(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(Some(index), |&index| self.at_offset(self.all[index].origin?))
            .take(LONGEST_CHAIN)
    }

    pub(super) fn declaration(&self, index: usize) -> usize {
        self.origins(index).last().unwrap_or(index)
    }

    pub(super) fn name(&self, index: usize) -> Option<&'a str> {
        self.origins(index).find_map(|origin| self.all[origin].name)
    }

    pub(super) fn type_entry(&self, index: usize) -> Option<usize> {
        self.at_offset(self.origins(index).find_map(|origin| self.all[origin].type_offset)?)
    }

    /// The name with its C++ namespaces and classes.
    pub(super) fn qualified_name(&self, index: usize) -> Option<String> {
        use gimli::{
            DW_TAG_class_type, DW_TAG_namespace, DW_TAG_structure_type, DW_TAG_union_type,
        };
        let scopes =
            [DW_TAG_namespace, DW_TAG_class_type, DW_TAG_structure_type, DW_TAG_union_type];
        let parents = self
            .ancestors(self.declaration(index))
            .take_while(|&parent| scopes.contains(&self.all[parent].tag()));
        let name = self.name(index)?.to_owned();
        Some(
            parents
                .filter_map(|parent| self.name(parent))
                .fold(name, |name, scope| format!("{scope}::{name}")),
        )
    }
}

/// Paths from Windows are often in its own code page.
fn text(bytes: Reader) -> String {
    crate::text_file::decode(bytes.slice())
}

fn entry<'a>(
    unit: UnitRef<'_, 'a>,
    raw: &gimli::DebuggingInformationEntry<Reader<'a>>,
    files: &[Option<FileId>],
) -> Entry<'a> {
    let absolute = |offset: gimli::UnitOffset| offset.0.wrapping_add(unit.header.offset().0);
    let reference = |value| match value {
        AttributeValue::UnitRef(offset) => Some(absolute(offset)),
        AttributeValue::DebugInfoRef(offset) => Some(offset.0),
        _ => None,
    };
    let mut entry = Entry { offset: absolute(raw.offset()), tag: raw.tag().0, ..Entry::default() };
    let mut call_file = None;
    let mut call_line = None;
    for attribute in raw.attrs() {
        // GCC writes a negative number as such, and never leaves its sign to be inferred.
        let number = || match attribute.raw_value() {
            AttributeValue::Sdata(value) => Some(value),
            other => other.udata_value().map(|value| value as i64),
        };
        let operation = || sole_operation(unit, attribute.exprloc_value()?);
        match attribute.name() {
            gimli::DW_AT_name => {
                entry.name =
                    unit.attr_string(attribute.value()).ok().and_then(|name| name.to_string().ok());
            }
            gimli::DW_AT_type => entry.type_offset = reference(attribute.value()),
            gimli::DW_AT_abstract_origin | gimli::DW_AT_specification => {
                entry.origin = reference(attribute.value())
            }
            gimli::DW_AT_byte_size => entry.byte_size = number().map(|size| size as u32),
            gimli::DW_AT_encoding => entry.encoding = number().map(|code| gimli::DwAte(code as u8)),
            gimli::DW_AT_const_value | gimli::DW_AT_count => entry.number = number(),
            gimli::DW_AT_upper_bound => entry.number = number().map(|last| last.wrapping_add(1)),
            gimli::DW_AT_bit_size => entry.bit_size = number().map(|size| size as u8),
            // On a big-endian machine both count from the most significant bit.
            gimli::DW_AT_bit_offset | gimli::DW_AT_data_bit_offset => {
                entry.bit_offset = number().unwrap_or(0)
            }
            gimli::DW_AT_data_member_location => {
                entry.member_offset = match operation() {
                    Some(gimli::Operation::PlusConstant { value }) => Some(value as u32),
                    _ => number().map(|offset| offset as u32),
                };
            }
            gimli::DW_AT_frame_base => entry.locations = locations(unit, attribute),
            gimli::DW_AT_location => {
                entry.locations = locations(unit, attribute);
                let address = match operation() {
                    Some(gimli::Operation::Address { address }) => Some(address),
                    Some(gimli::Operation::AddressIndex { index }) => unit.address(index).ok(),
                    _ => None,
                };
                entry.address =
                    address.map(|address| address as u32).filter(|&address| was_kept(address));
            }
            gimli::DW_AT_call_file => {
                call_file = number().and_then(|index| *files.get(index as usize)?)
            }
            gimli::DW_AT_call_line => call_line = number().map(|line| line as u32),
            gimli::DW_AT_declaration => entry.is_declaration = true,
            gimli::DW_AT_external => entry.is_external = true,
            _ => {}
        }
    }
    entry.called_from = call_file.zip(call_line).map(|(file, line)| SourceLine { file, line });
    if [gimli::DW_TAG_subprogram, gimli::DW_TAG_inlined_subroutine, gimli::DW_TAG_lexical_block]
        .contains(&entry.tag())
        && let Ok(mut ranges) = unit.die_ranges(raw)
    {
        while let Ok(Some(range)) = ranges.next() {
            let range = range.begin as u32..range.end as u32;
            if was_kept(range.start) && !range.is_empty() {
                entry.ranges.push(range);
            } else if range.start == 0 && entry.tag() == gimli::DW_TAG_subprogram {
                entry.dropped_length = Some(range.end);
            }
        }
        entry.dropped_length.take_if(|_| !entry.ranges.is_empty());
    }
    entry
}

fn locations<'a>(
    unit: UnitRef<'_, 'a>,
    attribute: &gimli::Attribute<Reader<'a>>,
) -> Vec<(Range<u32>, &'a [u8])> {
    if let Some(expression) = attribute.exprloc_value() {
        return vec![(0..u32::MAX, expression.0.slice())];
    }
    let Ok(Some(mut list)) = unit.attr_locations(attribute.value()) else { return Vec::new() };
    std::iter::from_fn(|| list.next().ok()?)
        .map(|entry| (entry.range.begin as u32..entry.range.end as u32, entry.data.0.slice()))
        .collect()
}

/// What the linker discards it leaves at address 0 or -1, and the vectors and header hold no code.
fn was_kept(address: u32) -> bool {
    (0x100..u32::MAX - 1).contains(&address)
}

fn sole_operation<'a>(
    unit: UnitRef<'_, 'a>,
    expression: gimli::Expression<Reader<'a>>,
) -> Option<gimli::Operation<Reader<'a>>> {
    let mut operations = expression.operations(unit.encoding());
    operations.next().ok()?.filter(|_| matches!(operations.next(), Ok(None)))
}

/// The unit's files, by the number that its entries and its line table use.
fn read_files(unit: UnitRef, folder: &str, lines: &mut Lines) -> Vec<Option<FileId>> {
    let Some(program) = &unit.line_program else { return Vec::new() };
    let header = program.header();
    let string = |value| unit.attr_string(value).ok().map(text);
    (0..=header.file_names().len() as u64)
        .map(|number| {
            let file = header.file(number)?;
            let directory =
                file.directory(header).filter(|_| file.directory_index() != 0).and_then(string);
            Some(lines.add_file(
                folder,
                &joined(&directory.unwrap_or_default(), &string(file.path_name())?),
            ))
        })
        .collect()
}

fn read_lines(unit: UnitRef, files: &[Option<FileId>], lines: &mut Lines) -> gimli::Result<()> {
    let Some(program) = unit.line_program.clone() else { return Ok(()) };
    let mut rows = program.rows();
    let mut sequence: Vec<(u32, Option<SourceLine>, bool)> = Vec::new();
    while let Some((_, row)) = rows.next_row()? {
        let address = row.address() as u32;
        if !row.end_sequence() {
            let file = files.get(row.file_index() as usize).copied().flatten();
            let source = file
                .zip(row.line())
                .map(|(file, line)| SourceLine { file, line: line.get() as u32 });
            sequence.push((address, source, row.is_stmt()));
            continue;
        }
        if sequence.first().is_some_and(|first| was_kept(first.0)) {
            for &(start, source, is_statement) in sequence.iter().filter(|row| row.0 < address) {
                lines.add(start, source, is_statement);
            }
            lines.add(address, None, false);
        }
        sequence.clear();
    }
    Ok(())
}
