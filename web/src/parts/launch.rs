//! How a kernel is launched: its sizes, arguments, constants and buffers, and the machine.

use std::collections::BTreeSet;

use warplens_view::{Buffer, Input, Mode, field};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::widgets::{
    Entry, Icon, block, disclosure, field_entry, icon_button, labelled, origin, prose,
    select_field, setting, table, text, text_field, toggle, typing, when,
};
use crate::app::{App, Msg};

const FILLS: [&str; 5] = ["index", "random", "permutation", "i % 32", "1"];
/// As many scalars as the worker shows of a buffer at a time.
const PAGE: u64 = warplens_view::INSPECTED_SCALARS;

pub fn launch_form(app: &App) -> Html {
    let outcome = &app.answers.outcome;
    let at_fault = app.answers.problems.iter().find_map(|problem| {
        let field = &problem.span.field;
        field.strip_prefix(field::FILL).or(field.strip_prefix(field::BUFFER))
    });
    let is_wanted =
        at_fault.is_some() || outcome.findings.iter().any(|it| it.kind == "unfilled-data");
    let help = "A size is in elements, and `1024+1` starts the pointer one element in. Without one \
        a buffer has no bounds. Contents are a preset, a C expression in the position `i`, \
        or a file: `.npy`, CSV or raw bytes.";
    let mut rows: Vec<Html> = outcome.buffers.iter().map(|it| buffer(app, it)).collect();
    // A link's bad size or contents may have stopped the first run, which would list the buffers.
    if let Some(name) = at_fault.filter(|_| rows.is_empty()) {
        rows.push(buffer(app, &Buffer { name: name.into(), element: String::new() }));
    }
    let (count, title) = (rows.len(), format!("Buffers and their contents ({})", rows.len()));
    rows.extend([prose("p", "muted", help), suggestions("fills", &FILLS)]);
    block(
        "stack",
        vec![
            block("stack tight", vec![text("h2", "", "Launch"), launch_fields(app)]),
            when(count > 0, || disclosure(&title, is_wanted, rows)),
            machine(app),
        ],
    )
}

pub fn launch_fields(app: &App) -> Html {
    let outcome = &app.answers.outcome;
    let placeholder = match outcome.launches.as_slice() {
        [] => String::new(),
        [only] => only.clone(),
        all => format!("all {} launches in order", all.len()),
    };
    let kernel =
        Entry { list: Some("kernels"), ..field_entry(app, field::KERNEL, "Kernel", &placeholder) };
    let kernels: Vec<&str> = outcome.kernels.iter().map(String::as_str).collect();
    let mut fields = vec![
        labelled("field wide", "Kernel", "", kernel.show(app, typing(field::KERNEL))),
        text_field(app, field::GRID, "Grid", ""),
        text_field(app, field::BLOCK, "Block", ""),
    ];
    // A value that the run no longer uses must stay in reach, since it may be what stops the run.
    let mut names: Vec<&str> = outcome.inputs.iter().map(|input| input.field.as_str()).collect();
    for problem in &app.answers.problems {
        let at_fault = problem.span.field.as_str();
        names.extend(Some(at_fault).filter(|it| !names.contains(it)));
    }
    let shown = |field: &str| {
        let name = field.strip_prefix(field::ARG)?;
        let is_folded = outcome.inputs.iter().any(|it| it.field == field && !it.texture.is_empty());
        (!is_folded).then(|| text_field(app, field, name, ""))
    };
    fields.extend(names.into_iter().filter_map(shown));
    fields.push(text_field(app, field::SHARED, "Dynamic shared", "0"));
    let mut parts = vec![block("fields", fields), suggestions("kernels", &kernels)];
    let described = outcome.inputs.chunk_by(|one, next| one.texture == next.texture);
    parts.extend(described.filter(|it| !it[0].texture.is_empty()).map(|it| texture(app, it)));
    parts.push(clusters_and_maps(app));
    block("stack", parts)
}

fn clusters_and_maps(app: &App) -> Html {
    let help = "Give these where no host code does. A map is `NAME=BUFFER:TYPE:EXTENTS:box=EXTENTS`, \
        innermost extent first, and then `:swizzle=128` if wanted. Put `;` between maps.";
    let is_given =
        [field::CLUSTER, field::TENSOR_MAPS].iter().any(|it| app.form().get(it).is_some());
    when(is_given || app.answers.device.has_clusters, || {
        let example = "map=in:float:1024x512:box=32x8";
        let maps = field_entry(app, field::TENSOR_MAPS, "Tensor maps", example);
        let parts = vec![
            block("fields", vec![text_field(app, field::CLUSTER, "Cluster", "as in the code")]),
            labelled("field", "Tensor maps", "", maps.show(app, typing(field::TENSOR_MAPS))),
            prose("p", "muted", help),
        ];
        disclosure("Cluster and tensor maps", is_given, parts)
    })
}

/// A texture has about ten settings, which few need to change.
fn texture(app: &App, settings: &[Input]) -> Html {
    let help = "`kind`: 0 signed, 1 unsigned, 2 float. `filterMode`: 0 point, 1 linear. \
        `addressMode`: 0 wrap, 1 clamp, 2 mirror, 3 border. `pitch`: bytes, or 0 for a CUDA array.";
    let name = &settings[0].texture;
    let setting = |Input { field, .. }: &Input| {
        let whole = &field[field::ARG.len()..];
        let entry = field_entry(app, field, whole, "").show(app, typing(field));
        labelled("field", &whole[name.len() + 1..], origin(app, field), entry)
    };
    let is_given = settings.iter().any(|it| app.form().get(&it.field).is_some());
    let parts =
        vec![block("fields", settings.iter().map(setting).collect()), prose("p", "muted", help)];
    disclosure(&format!("Settings of the texture {name}"), is_given, parts)
}

/// A field for each constant that the program lacks, and for each macro that its link defines.
pub fn constants(app: &App) -> Html {
    let (form, answers) = (app.form(), &app.answers);
    let unknown = answers.problems.iter().filter_map(|problem| problem.missing.as_deref());
    let assumed = answers.outcome.findings.iter().filter_map(|it| it.missing.as_deref());
    let is_in_use = |field: &&str| !answers.outcome.unused_constants.iter().any(|it| it == field);
    let given = form.fields().map(|(field, _)| field).filter(is_in_use);
    // They stay in order, so that the one being typed in does not move when it has a value.
    let all: BTreeSet<&str> = given.chain(unknown).chain(assumed).collect();
    let section = |family: &str, heading: &str| {
        let entry =
            |field: &&str| Some(text_field(app, field, field.strip_prefix(family)?, "value"));
        let fields: Vec<Html> = all.iter().filter_map(entry).collect();
        when(!fields.is_empty() && form.mode() == Mode::Kernel, || {
            block("stack tight", vec![text("h2", "", heading), block("fields", fields)])
        })
    };
    html! {
        <>
            {section(field::CONSTANT, "Constants that the code does not define")}
            {section(field::DEFINE, "Macros that are defined before the code")}
        </>
    }
}

fn suggestions(id: &'static str, values: &[&str]) -> Html {
    let options: Html =
        values.iter().map(|&value| html! { <option value={value.to_owned()} /> }).collect();
    html! { <datalist {id}>{options}</datalist> }
}

fn data_chooser(app: &App, buffer: &str) -> Html {
    let label = format!("File to fill {buffer} from");
    let buffer = buffer.to_owned();
    let onchange = app.link.batch_callback(move |event: Event| {
        let files = event.target_unchecked_into::<HtmlInputElement>().files()?;
        Some(Msg::ReadFiles(files, Some(buffer.clone())))
    });
    html! { <label class="chooser">{"File"}<input type="file" aria-label={label} {onchange} /></label> }
}

fn buffer(app: &App, Buffer { name, element }: &Buffer) -> Html {
    let entry = |family, label: &str, placeholder, list| {
        let (field, spoken) = (field::named(family, name), format!("{label} of {name}"));
        let entry = Entry { list, ..field_entry(app, &field, &spoken, placeholder) };
        labelled("field", label, origin(app, &field), entry.show(app, typing(&field)))
    };
    let first =
        app.query.inspect.as_ref().filter(|(shown, _)| shown == name).map(|(_, first)| *first);
    let inspect = |first: Option<u64>| Msg::Inspect(first.map(|first| (name.clone(), first)));
    let data = field::named(field::DATA, name);
    let contents_field = if app.form().get(&data).is_some() {
        let forget = icon_button(
            app,
            Icon::Close,
            &format!("Forget the file of {name}"),
            Some(setting(&data, "")),
        );
        block("row", vec![text("span", "muted", "From a file"), forget])
    } else {
        block(
            "filling",
            vec![entry(field::FILL, "Contents", "zeros", Some("fills")), data_chooser(app, name)],
        )
    };
    let row = vec![
        block("name", vec![text("code", "", name), text("small", "muted", element)]),
        entry(field::BUFFER, "Size", "any", None),
        contents_field,
        toggle(app, "", "Inspect".into(), first.is_some(), inspect(first.xor(Some(0)))),
    ];
    let contents = first.zip(app.answers.contents.as_ref()).map(|(first, contents)| {
        let own = name.clone();
        let go = move |text: String| Msg::Inspect(Some((own.clone(), text.parse().unwrap_or(0))));
        let position = first.to_string();
        let earlier = (first > 0).then(|| inspect(Some(first.saturating_sub(PAGE))));
        let pager = vec![
            labelled(
                "inline",
                "From scalar",
                "",
                Entry::new("number", "From scalar", &position).show(app, go),
            ),
            icon_button(app, Icon::Back, "Earlier scalars", earlier),
            icon_button(
                app,
                Icon::Forward,
                "Later scalars",
                Some(inspect(first.checked_add(PAGE))),
            ),
        ];
        block("stack tight contents", vec![table(app, contents), block("row", pager)])
    });
    block("stack tight", vec![block("buffer", row), contents.unwrap_or_default()])
}

pub fn schedule_fields(app: &App) -> Vec<Html> {
    let schedules = [
        ("", "round-robin"),
        ("in-order", "in order"),
        ("reversed", "reversed"),
        ("seeded", "seeded"),
        ("weak", "weak"),
    ];
    let is_weak = app.form().text(field::SCHEDULE) == "weak";
    let is_seeded = is_weak || app.form().text(field::SCHEDULE) == "seeded";
    vec![
        text_field(app, field::SMS, "SMs", &app.answers.device.sms.to_string()),
        select_field(app, field::SCHEDULE, "Schedule", &schedules),
        when(is_seeded, || text_field(app, field::SEED, "Seed", "0")),
        when(is_weak, || text_field(app, field::REORDER, "Choices", "none")),
    ]
}

pub fn machine(app: &App) -> Html {
    let device = &app.answers.device;
    let splits = [("", "default"), ("16", "16 KB"), ("48", "48 KB")];
    let mut fields = schedule_fields(app);
    fields.extend([
        when(device.has_l1_split, || select_field(app, field::L1_KB, "L1 size", &splits)),
        text_field(app, field::REGISTERS, "Registers a thread", "unknown"),
        text_field(app, field::SAMPLE, "Blocks to run", "as needed"),
        text_field(app, field::MAX_INSTRUCTIONS, "Instruction budget", "default"),
    ]);
    let own = [
        field::SMS,
        field::SEED,
        field::REORDER,
        field::REGISTERS,
        field::SAMPLE,
        field::MAX_INSTRUCTIONS,
    ];
    let is_at_fault = app.answers.problems.iter().any(|it| own.contains(&it.span.field.as_str()));
    let parts = vec![text("p", "muted", &device.description), block("fields", fields)];
    disclosure("Device and schedule", is_at_fault, parts)
}
