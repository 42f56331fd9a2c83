use super::{RTE, after, demo, inspect, program, start};
use crate::console::vdp::HiddenLayers;
use crate::inspector::Inspector;
use crate::inspector::viewers::beam_events::EventKind;
use crate::inspector::viewers::beam_events::beam_events;
use crate::inspector::viewers::channels::{channels, note_name};

const SPIN: u16 = 0x60FE;

#[test]
fn events_lie_at_the_beam_and_lead_to_their_writes() {
    // The handler sets the backdrop, and writes a colour.
    let handler = [0x30BC, 0x8703, 0x20BC, 0xC002, 0x0000, 0x317C, 0x0EEE, 0xFFFC, RTE];
    let inspector = after(4, inspect(program(&[SPIN], &handler, &[]), start(&[])));
    let events = beam_events(&inspector.play);
    let texts: Vec<_> = events.iter().map(|event| event.text.as_str()).collect();
    let expected = [
        "frame interrupt",
        "register 7 = 0x03 (Backdrop: palette 0, colour 3)",
        "command word 0xC002",
        "command word 0x0000",
        "CRAM 0x0002 = 0x0EEE",
    ];
    assert_eq!(texts, expected);
    assert!(events.iter().all(|event| event.line == 224));
    assert!(events.is_sorted_by(|first, second| first.tick < second.tick));
    for event in [&events[1], &events[4]] {
        let write = inspector
            .why()
            .last_write_before(event.written.unwrap(), event.after)
            .unwrap()
            .unwrap();
        assert_eq!((Some(write.pc), write.frame), (event.pc, 3));
    }
}

#[test]
fn each_dma_event_leads_to_the_instruction_that_started_it() {
    let inspector = after(40, demo(&[]));
    let mut transfers = beam_events(&inspector.play);
    transfers.retain(|event| event.kind == EventKind::Dma);
    assert!(transfers.iter().any(|event| event.text.ends_with("to VRAM 0xF800")));
    for event in transfers {
        let write = inspector
            .why()
            .last_write_before(event.written.unwrap(), event.after)
            .unwrap()
            .unwrap();
        assert_eq!((Some(write.pc), write.frame), (event.pc, 39));
    }
}

fn loudness(inspector: &mut Inspector) -> i32 {
    let mut samples = Vec::new();
    inspector.play.outputs().mixer().take_samples(&mut samples);
    samples.windows(2).map(|pair| (i32::from(pair[0][0]) - i32::from(pair[1][0])).abs()).sum()
}

#[test]
fn switches_change_the_outputs_and_never_the_state() {
    let mut plain = demo(&[]);
    let mut switched = demo(&[]);
    *switched.play.outputs().hidden_layers() =
        HiddenLayers { plane_a: true, plane_b: true, window: true, sprites: true };
    switched.play.outputs().mixer().silence_channels(0x3FF);
    switched.play.outputs().set_sample_rate(48_000);
    plain = after(200, plain);
    switched = after(200, switched);
    assert!(plain.console().state() == switched.console().state());
    assert!(loudness(&mut plain) > 100_000 && loudness(&mut switched) == 0);
    let colours = |inspector: &Inspector| {
        let rgb = inspector.console().picture().to_rgb();
        rgb.chunks(3).collect::<std::collections::HashSet<_>>().len()
    };
    assert!(colours(&plain) > 5 && colours(&switched) == 1);
}

#[test]
fn channels_give_the_notes_of_the_tune_and_their_waves() {
    let mut inspector = demo(&[]);
    while channels(inspector.console())[1].hertz.is_none() {
        assert!(inspector.console().frame() < 30);
        inspector.finish_frame();
    }
    let channels = channels(inspector.console());
    let notes = channels.iter().filter_map(|channel| channel.hertz).map(note_name);
    assert_eq!(notes.map(|note| note[..2].to_owned()).collect::<Vec<_>>(), ["E4", "C2"]);
    let moves = channels.iter().map(|channel| channel.wave.iter().any(|level| level.abs() > 200));
    assert_eq!(moves.take(7).collect::<Vec<_>>(), [true, true, false, false, false, false, false]);
    let carriers = channels[0].reading.envelopes.iter().map(|envelope| envelope.is_carrier);
    assert_eq!(carriers.collect::<Vec<_>>(), [false, true, false, true]);
}
