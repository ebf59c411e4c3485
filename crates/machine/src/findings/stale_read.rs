use alloc::{format, string::String};

use warplens_hardware::LINE;
use warplens_model::{Finding, Kind, Severity};

use super::{Actor, Scene, names::on_line};
use crate::{bytecode::Row, scalar};

/// `lines` are the copy that was read, and the line as it is.
pub fn stale_read(
    scene: &Scene,
    lines: [&Row; 2],
    writer: Option<Actor>,
    texture: bool,
) -> Finding {
    let (workload, reader, element) = (scene.workload, scene.actor, &scene.target().element);
    let (offset, kind) = scalar::at_position(element, scalar::position_at(element, scene.offset));
    let within = offset.rem_euclid(LINE as i64) as usize;
    let [old, new] =
        lines.map(|words| scalar::decode(kind, scalar::read(words, within, kind.size())));
    let cache = if texture { "read-only cache" } else { "L1" };
    let by = writer.map_or(String::new(), |writer| {
        let (thread, sm, line) =
            (writer.thread(workload), writer.sm(workload), on_line(workload, writer.span));
        format!(" by {thread}, on SM {sm}, at step {}{line}", writer.step)
    });
    let message = format!(
        "{} as {old} from the {cache} of SM {}, but it was overwritten with {new}{by}. A store does not update other caches' copies.",
        scene.deed(),
        reader.sm(workload)
    );
    let cure = if texture {
        "Use the read-only and texture paths only for data that this kernel does not write."
    } else if workload.gpu.device.cc < 30 {
        "Read it past L1, with volatile or -dlcm=cg. A __threadfence() is needed for ordering too, but alone it was not enough on a Tesla C2075."
    } else {
        "Read it past L1, with volatile or __ldcg, and put a __threadfence() after the flag that says it is ready, since loads can also pass each other."
    };
    let mut finding = scene.finding(Kind::StaleRead, Severity::Error, message, cure.into());
    finding.other = writer.map(|writer| workload.text.place(writer.span));
    finding
}
