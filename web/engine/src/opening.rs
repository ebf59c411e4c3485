//! Links, files and lessons become forms.

use warplens_model::{
    Failure, Link, Problem, Program, Scenario, file,
    lesson::{self, Lesson, Step},
    options,
};
use warplens_view::{
    DataFile, Form, LessonPart, Mode, Moment, Opened, Opening, SweepOptions, Tab, field,
};

use crate::{
    FUEL,
    compile::compile,
    course::read_lesson,
    form::{defines, from_scenario, to_scenario},
    kernel::as_kernel,
    words::sentence,
};

pub fn open(opening: Opening) -> Result<Opened, String> {
    try_open(opening).map_err(|failure| {
        let Some(Problem { place, message, hint, .. }) = failure.errors.first() else {
            return String::new();
        };
        let message = if place.file.is_none() && place.line > 0 && place.start > 0 {
            format!("{message} (line {}, column {})", place.line, place.column)
        } else {
            message.clone()
        };
        [&message].into_iter().chain(hint).map(|it| sentence(it)).collect::<Vec<_>>().join(" ")
    })
}

fn try_open(opening: Opening) -> Result<Opened, Failure> {
    let mut opened = Opened::default();
    let scenario = match opening {
        Opening::Link(fragment) => {
            let link = Link::decode(&fragment).map_err(name_the_link)?;
            let part = link.part.unwrap_or(1);
            opened.lesson = match &link.lesson_file {
                Some(packed) => Some(read_lesson(&lesson::unpack(packed)?, part)?),
                None => link.lesson.clone().map(|name| LessonPart { name, part, own: None }),
            };
            read_viewpoint(&link, &mut opened).map_err(name_the_link)?;
            if link.scenario.is_none() && opened.lesson.is_some() {
                return Ok(opened);
            }
            link.scenario_or(to_scenario(&Form::starter(Mode::Expression))?)
                .map_err(name_the_link)?
        }
        Opening::File(text) => file::read(&text)?,
        Opening::LessonFile(text) => {
            return Ok(Opened { lesson: Some(read_lesson(&text, 1)?), ..opened });
        }
        Opening::Lesson { scenario, source, link } => {
            let scenario: Scenario = serde_json::from_str(&scenario)
                .map_err(|error| Problem::new(format!("this lesson is damaged: {error}")))?;
            let link = Link::decode(&link)?;
            read_viewpoint(&link, &mut opened)?;
            link.scenario_or(
                Lesson { source, ..Lesson::default() }
                    .scenario(&Step { scenario, ..Step::default() }),
            )?
        }
        Opening::Litmus(name) => {
            opened.tab = Some(Tab::Schedules);
            crate::litmus::open(&name)?
        }
        Opening::AsKernel(form) => {
            let mut scenario = to_scenario(&form)?;
            let mut simulation = compile(&form, &mut scenario)?;
            simulation.run(FUEL)?;
            match &scenario.program {
                Program::Expr(expression) => as_kernel(&scenario, expression, &simulation.report()),
                _ => scenario,
            }
        }
        Opening::Data { mut form, files } => {
            for DataFile { buffer, name, bytes, text } in files {
                let data = warplens_import::data::read(&name, &bytes, |_| text)
                    .map_err(|error| Problem::new(format!("`{name}` cannot be read: {error}")))?;
                let value = format!("{}:{}", options::name_of(data.scalar), data.base64());
                form.set(&field::named(field::FILL, &buffer), None);
                form.set(&field::named(field::DATA, &buffer), Some(&value));
            }
            return Ok(Opened { form: Some(form), ..opened });
        }
        Opening::Profile { form, profile } => {
            return Ok(Opened { form: Some(crate::profile::open(form, &profile)?), ..opened });
        }
        Opening::Point { form, parameter, value, arch } => {
            let mut scenario = to_scenario(&form)?;
            compile(&form, &mut scenario)?;
            let changed = warplens_advice::with_parameter(&scenario, &parameter, value)?;
            warplens_advice::on_device(&changed, &arch)
        }
    };
    opened.form = Some(form_of(&scenario));
    Ok(opened)
}

fn read_viewpoint(link: &Link, opened: &mut Opened) -> Result<(), Problem> {
    if let Some(name) = &link.tab {
        let unknown = || {
            let known = Tab::ALL.map(Tab::name).join(", ");
            Problem::new(format!("there is no tab “{name}”. Choose from {known}"))
        };
        opened.tab = Some(Tab::ALL.into_iter().find(|tab| tab.name() == name).ok_or_else(unknown)?);
    }
    // No run has more steps, and JavaScript, which keeps the history, holds no 64-bit number.
    let step = link.step.map(|step| Moment::Step(step.min(u32::MAX.into())));
    opened.moment = step.or(link.site.map(Moment::Site));
    opened.sweep = SweepOptions {
        parameter: link.sweep.clone().unwrap_or_default(),
        values: link.values.clone().unwrap_or_default(),
        metric: link.plot.clone().unwrap_or_default(),
    };
    Ok(())
}

/// If the scenario's macros only give what its code lacks, they become constants, and so will give
/// way when the code gains its own.
pub fn form_of(scenario: &Scenario) -> Form {
    let form = from_scenario(scenario);
    if defines(scenario).is_empty() {
        return form;
    }
    let mut with_constants = form.clone();
    for (name, value) in form.family(field::DEFINE) {
        with_constants.set(&field::named(field::DEFINE, name), None);
        with_constants.set(&field::named(field::CONSTANT, name), Some(value));
    }
    let mut trial = scenario.clone();
    let runs = compile(&with_constants, &mut trial).is_ok();
    if runs && defines(&trial).len() == defines(scenario).len() { with_constants } else { form }
}

/// A message about one option does not say where that option was.
fn name_the_link(mut problem: Problem) -> Problem {
    if problem.place.file.is_some() {
        problem.message.insert_str(0, "this link cannot be opened: ");
    }
    problem
}
