//! The manual against the product.

use crate::harness::{Rom, in_repository};
use std::fs;

fn page(name: &str) -> String {
    fs::read_to_string(in_repository(&format!("docs/{name}.md"))).unwrap()
}

#[test]
fn the_reference_has_every_form_and_property() {
    let reference =
        ["romgen-reference", "romgen-art", "romgen-maps", "romgen-sound"].map(page).concat();
    let forms =
        include_str!("../../src/syntax/forms.rs").lines().filter(|line| line.contains("\" in "));
    // Of the strings in the table, the names are those that are neither C nor a module's.
    let (_, table) =
        include_str!("../../src/project/fields.rs").split_once("const FIELDS").unwrap();
    let parts: Vec<_> = table.split('"').collect();
    let fields = parts.as_chunks::<2>().0.iter().filter(|pair| !pair[0].ends_with(".of("));
    let fields = fields
        .map(|pair| pair[1])
        .filter(|text| text.chars().all(|letter| letter.is_lowercase() || letter == '_'));
    let named: Vec<_> = forms.filter_map(|line| line.split('"').nth(1)).chain(fields).collect();
    assert!(named.len() > 120);
    for form in named {
        assert!(reference.contains(&format!("`{form}`")), "`{form}` is not in the reference");
    }
}

/// In each of its `diff` blocks, the lines without `+` are found, and those with it are added.
#[test]
fn the_tutorial_leads_to_a_second_scene() {
    let tutorial = page("romgen");
    let mut source = include_str!("../../template/main.game").to_owned();
    for block in tutorial.split("```diff\n").skip(1).filter_map(|rest| rest.split("```").next()) {
        let side = |signs: &'static str| -> String {
            let lines = block
                .lines()
                .filter(|line| line.is_empty() || line.starts_with(|sign| signs.contains(sign)));
            lines.map(|line| format!("{}\n", line.get(1..).unwrap_or_default())).collect()
        };
        assert_eq!(source.matches(&side(" ")).count(), 1, "{block}");
        source = source.replace(&side(" "), &side(" +"));
    }
    source.extend(tutorial.split("```text\n").skip(1).filter_map(|rest| rest.split("```").next()));
    let played = Rom::of("tutorial", source).pressing("right@60+58 a@90+25 right@150+56 a@162+25");
    assert_eq!(
        played.eval(330, "$scene == \"night\" && score == 3 && count(actors, type == Bat) == 2"),
        "1"
    );
}
