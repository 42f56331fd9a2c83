//! Random declarations must get the same layout from the source as from GCC's own DWARF.

use crate::symbols::Symbols;
use crate::symbols::source::test_project::TestProject;
use crate::symbols::types::{Field, Kind, TypeId, Types};
use fastrand::Rng;

const SEEDS: u64 = 8;
const TYPES_IN_A_FILE: usize = 120;

/// With their sizes in bits.
const INTEGERS: [(&str, u32); 14] = [
    ("u8", 8),
    ("s8", 8),
    ("u16", 16),
    ("s16", 16),
    ("u32", 32),
    ("s32", 32),
    ("bool", 8),
    ("unsigned char", 8),
    ("short int", 16),
    ("unsigned", 32),
    ("int", 32),
    ("long", 32),
    ("unsigned long long", 64),
    ("signed char", 8),
];
const OTHERS: [&str; 9] =
    ["char", "float", "double", "fix16", "vfix16", "fix32", "Vect2D_f32", "Box", "volatile u16"];

struct Writer {
    random: Rng,
    text: String,
    /// How each earlier type is spelt, and whether it is a struct that can still be an anonymous member.
    types: Vec<(String, bool)>,
    constants: Vec<String>,
    names: usize,
}

impl Writer {
    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    fn one_in(&mut self, chances: u32) -> bool {
        self.random.u32(..chances) == 0
    }

    fn length(&mut self) -> String {
        let number = self.random.u32(1..4);
        let named = self.random.choice(&self.constants).unwrap();
        match self.random.u32(..7) {
            0 => named.clone(),
            1 => format!("({named}) + {number} * 2 - 1"),
            2 => format!("LARGER({named}, 0x{number}U) << 1"),
            3 => format!("sizeof({}) % 3 + 1", self.random.choice(&self.types).unwrap().0),
            4 => format!("(u8)(256 + {number})"),
            _ => number.to_string(),
        }
    }

    fn any_type(&mut self) -> String {
        match self.random.u32(..10) {
            0..5 => self.random.choice(INTEGERS).unwrap().0.into(),
            5..8 => self.random.choice(OTHERS).unwrap().into(),
            // The early ones keep the sizes from growing without end.
            _ => self.types[self.random.usize(..self.types.len().min(20))].0.clone(),
        }
    }

    fn declarator(&mut self, name: &str) -> String {
        match self.random.u32(..14) {
            0 => format!("*{name}"),
            1 => format!("*const *{name}[{}]", self.length()),
            2 | 3 => format!("{name}[{}]", self.length()),
            4 => format!("{name}[{}][2]", self.length()),
            5 => format!("(*{name})[{}]", self.length()),
            6 => format!("(*{name}[2])(u16, char *)"),
            _ => name.into(),
        }
    }

    fn bit_field(&mut self) -> String {
        let (spelling, bits) = self.random.choice(INTEGERS).unwrap();
        let width = if self.one_in(4) { bits.min(32) } else { self.random.u32(1..=bits.min(32)) };
        match self.random.u32(..8) {
            0 => format!("{spelling} : 0;"),
            1 => format!("{spelling} : {width};"),
            2 => format!("{spelling} {} : {width}, : 1, {} : 2;", self.name("m"), self.name("m")),
            _ => format!("{spelling} {} : {width};", self.name("m")),
        }
    }

    fn member(&mut self, depth: u32) -> String {
        let first = self.name("m");
        let second = self.name("m");
        match self.random.u32(..16) {
            0..4 => self.bit_field(),
            4 if depth < 2 => format!("{};", self.record("", depth + 1)),
            5 if depth < 2 => {
                format!("{} {};", self.record("", depth + 1), self.declarator(&first))
            }
            6 => match self.types.iter_mut().take(20).find(|(_, is_free)| *is_free) {
                Some((spelling, is_free)) => {
                    *is_free = false;
                    format!("{spelling};")
                }
                None => format!("Sprite *{first};"),
            },
            7 => format!(
                "{} {}, {};",
                self.any_type(),
                self.declarator(&first),
                self.declarator(&second)
            ),
            8 => {
                let attribute =
                    self.random.choice(["packed", "aligned(4)", "aligned", "unused"]).unwrap();
                format!("{} {first} __attribute__(({attribute}));", self.any_type())
            }
            9 => format!(
                "\n#if {} > 2\nu32 {first};\n#elif defined(LARGER)\nu8 {second};\n#endif\n",
                self.constants[0]
            ),
            _ => format!("{} {};", self.any_type(), self.declarator(&first)),
        }
    }

    fn record(&mut self, tag: &str, depth: u32) -> String {
        let keyword = if self.one_in(5) { "union" } else { "struct" };
        let first = self.name("m");
        let members: Vec<_> = (0..self.random.u32(..6)).map(|_| self.member(depth)).collect();
        let members = members.join(" ");
        let body = if self.one_in(2) {
            format!("{{ u8 {first}; {members} }}")
        } else {
            format!("{{ {members} u8 {first}; }}")
        };
        match self.random.u32(..12) {
            0 => format!("{keyword} __attribute__((packed)) {tag} {body}"),
            1 => format!("{keyword} {tag} {body} __attribute__((__packed__))"),
            2 => format!("{keyword} {tag} {body} __attribute__((aligned(4)))"),
            _ => format!("{keyword} {tag} {body}"),
        }
    }

    fn enumeration(&mut self) -> String {
        let [small, next, last] = ["E", "E", "E"].map(|prefix| self.name(prefix));
        let value = self.random.choice(["-1", "200", "300", "-200", "70000", "1 << 4"]).unwrap();
        let packed = if self.one_in(2) { "__attribute__((packed))" } else { "" };
        self.constants.push(next.clone());
        format!("enum {packed} {{ {small} = 1, {next}, {last} = {value}, }}")
    }

    fn add_type(&mut self) {
        let name = self.name("T");
        let variable = self.name("v");
        let (definition, spelling, is_struct) = match self.random.u32(..10) {
            0 => (format!("typedef {} {name};", self.enumeration()), name, false),
            1 => (format!("typedef {} {name}, *{name}_pointer;", self.any_type()), name, false),
            2 | 3 => {
                let record = self.record(&name, 0);
                let keyword = record.split(' ').next().unwrap();
                (format!("{record};"), format!("{keyword} {name}"), true)
            }
            4 => {
                let packing = self.random.u32(1..3);
                let record = self.record("", 0);
                (
                    format!(
                        "#pragma pack(push, {packing})\ntypedef {record} {name};\n#pragma pack(pop)"
                    ),
                    name,
                    true,
                )
            }
            _ => (format!("typedef {} {name};", self.record("", 0)), name, true),
        };
        let declarator = self.declarator(&variable);
        self.text += &match self.random.u32(..6) {
            0 => format!("{definition}\nstatic {spelling} {declarator} __attribute__((used));\n"),
            1 => format!(
                "{definition}\nvoid *f{variable}(void) {{ static {spelling} {declarator}; return &{variable}; }}\n"
            ),
            _ => format!("{definition}\n{spelling} {declarator};\n"),
        };
        self.types.push((spelling, is_struct));
    }
}

fn random_source(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let text = format!(
        "#include <genesis.h>\n#define LARGER(a, b) ((a) > (b) ? (a) : (b))\n#define FEW {}\n#define SOME (FEW + 1)\nint main(void) {{ return 0; }}\n",
        random.u32(1..5)
    );
    let types = vec![("u16".into(), false)];
    let constants = vec!["FEW".into(), "SOME".into()];
    let mut writer = Writer { random, text, types, constants, names: 0 };
    (0..TYPES_IN_A_FILE).for_each(|_| writer.add_type());
    writer.text
}

/// All that decides how a value of this type is read. Pointers are followed once.
fn layout(types: &Types, id: TypeId, follows_pointers: bool) -> String {
    let size = types.size(id);
    match (types.kind(id), id.pointee()) {
        (_, Some(pointee)) if follows_pointers => format!("*{}", layout(types, pointee, false)),
        (Kind::Array { element, length }, _) => {
            format!("[{length}]{}", layout(types, *element, follows_pointers))
        }
        (Kind::Struct(fields), _) => {
            let field = |it: &Field| {
                format!(
                    "{} at {} {:?}: {}",
                    it.name,
                    it.offset,
                    it.bits,
                    layout(types, it.type_id, false)
                )
            };
            format!("{size} {{{}}}", fields.iter().map(field).collect::<Vec<_>>().join("; "))
        }
        (kind, _) => format!("{size} {kind:?}"),
    }
}

#[test]
fn random_declarations_are_laid_out_as_in_gccs_dwarf() {
    for seed in 0..SEEDS {
        let source = random_source(seed);
        let project = TestProject::new(&[("src/main.c", &source)]).build("src/main.c");
        let truth = Symbols::load(&project.path("out/dwarf.out"), &[]).unwrap();
        let mut read = Symbols::load(&project.path("out/rom.out"), &[]).unwrap();
        read.read_source(&project.path(""), None);
        let typed: Vec<_> = truth.variables().iter().filter(|it| it.type_id.is_some()).collect();
        assert_eq!(typed.len(), TYPES_IN_A_FILE);
        for variable in typed {
            let lines: Vec<_> = source.lines().collect();
            let mentions = |line: &&str| {
                line.split(|it: char| !it.is_alphanumeric()).any(|word| *word == *variable.name)
            };
            let at = lines.iter().position(mentions).unwrap();
            let ours = read.variables_named(&variable.name)[0].type_id;
            assert_eq!(
                ours.map(|id| layout(&read.types, id, true)),
                variable.type_id.map(|id| layout(&truth.types, id, true)),
                "seed {seed}:\n{}",
                lines[at.saturating_sub(8)..=at].join("\n")
            );
        }
        assert_eq!(read.warnings, [""; 0], "seed {seed}");
    }
}
