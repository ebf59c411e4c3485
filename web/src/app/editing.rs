//! Changes to the form.

use warplens_view::{Form, Mode, Moment, Opening, Patch, Viewpoint, field};

use super::App;

/// Whether text that was meant for the expression field is a program.
pub fn is_cuda(text: &str) -> bool {
    // The worker has advice for the languages that it does not run.
    let foreign = ["def ", "import ", "kernel void"];
    ["__global__", "__shared__", "#include", "#define", ".entry"]
        .iter()
        .chain(&foreign)
        .any(|word| text.contains(word))
        || text.contains(';') && text.contains('[') && text.contains('=')
}

/// Whether a paste is an address with a fragment, and not code that mentions one.
pub fn is_link(text: &str) -> bool {
    text.split_once("://").is_some_and(|(_, rest)| rest.contains('#')) && !text.contains(['{', ';'])
}

impl App {
    pub(super) fn type_text(&mut self, field: String, text: String) {
        self.begin_typing(&field);
        self.query.form.set(&field, Some(&text));
        self.forget_step();
        self.edited();
    }

    pub(super) fn change(&mut self, patch: &Patch) {
        // A click on what is already chosen is no edit.
        if patch.iter().all(|(field, text)| self.form().get(field) == text.as_deref()) {
            return;
        }
        self.begin_entry();
        self.query.form.apply(patch);
        self.edited();
    }

    /// A patch is a whole new text, so one that was made for an older text would undo typing.
    pub(super) fn apply(&mut self, title: String, patch: &Patch) {
        if self.answers.are_current && self.answers.problems.is_empty() {
            let before = self.form().clone();
            self.begin_entry();
            self.query.form.apply(patch);
            self.forget_step();
            self.edited();
            self.undo = Some((title, before));
            self.wants_undo_focus = true;
        }
    }

    pub(super) fn undo(&mut self) {
        if let Some((_, before)) = self.undo.take() {
            self.change(&self.form().patch_to(&before));
        }
    }

    /// The launch that was set for the old program would only mislead the new one, unless that
    /// is the answer to an exercise.
    pub(super) fn paste(&mut self, source: &str) {
        if is_link(source) {
            self.begin_entry();
            return self.open(Opening::Link(source.into()));
        }
        if self.exercise().is_some() && self.form().mode() == Mode::Kernel {
            return self.change(&vec![(field::SOURCE.into(), Some(source.into()))]);
        }
        let mut form = Form::new(&[(field::SOURCE, source)]);
        // The tabs that are in sight stay, since this may be their main file's next version.
        for (file, _) in self.form().other_files() {
            form.set(file, self.form().get(file));
        }
        self.begin_new_work();
        self.replace_program(form);
    }

    /// The draft that has the file is left as it is.
    pub(super) fn remove_file(&mut self, file: String) {
        self.begin_new_work();
        self.query.form.set(&file, None);
        self.edited();
    }

    pub(super) fn switch_mode(&mut self, mode: Mode) {
        if mode != self.form().mode() {
            self.begin_entry();
            self.replace_program(self.form_of(mode));
        }
    }

    fn form_of(&self, mode: Mode) -> Form {
        self.work().form_of(mode)
    }

    /// Puts another program on the same device.
    pub(super) fn replace_program(&mut self, mut form: Form) {
        form.copy_device(self.form());
        self.replace_form(form);
        self.edited();
    }

    /// Shows another form from its start. The old one stays behind its mode's button.
    pub(super) fn replace_form(&mut self, form: Form) {
        let mode = form.mode();
        let old = std::mem::replace(&mut self.query.form, form);
        self.parked.retain(|parked| parked.mode() != old.mode() && parked.mode() != mode);
        if old.mode() != mode {
            self.parked.push(old);
        }
        self.query.viewpoint = Viewpoint { tab: self.tab(), ..Viewpoint::default() };
        self.query.inspect = None;
        self.query.profile = None;
        self.answers.are_of_another_program = true;
        self.file = field::SOURCE.into();
    }

    /// Each device starts with its own switches.
    pub(super) fn switch_arch(&mut self, arch: String) {
        let mut patch: Patch = field::DEVICE.iter().map(|&name| (name.into(), None)).collect();
        patch.push((field::ARCH.into(), Some(arch)));
        self.change(&patch);
    }

    pub(super) fn take_turn(&mut self, turns: String) {
        self.begin_typing(field::TURNS);
        self.query.viewpoint.moment = Moment::Step(turns.split(',').count() as u64);
        self.query.form.set(field::TURNS, Some(&turns));
        self.edited();
    }

    /// Step n of another program is another event.
    fn forget_step(&mut self) {
        if matches!(self.moment(), Moment::Step(_)) {
            self.query.viewpoint.moment = Moment::Worst;
        }
    }

    /// The user has changed the form.
    pub(super) fn edited(&mut self) {
        self.query.unedited = false;
        self.keep_as_draft();
        self.keep_answer();
        self.form_changed();
    }

    pub(super) fn form_changed(&mut self) {
        self.undo = None;
        self.playing = None;
        self.query.stopped = false;
        if self.form().get(&self.file).is_none() {
            self.file = field::SOURCE.into();
        }
        self.opener.cancel();
        self.query.revision += 1;
        self.answers.outdate(self.query.id + 1);
        self.ask();
        self.restore_mark();
    }
}

#[cfg(test)]
mod tests {
    use super::is_cuda;

    #[test]
    fn programs_are_told_from_expressions() {
        assert!(is_cuda("__global__ void k() {}"));
        assert!(is_cuda("out[idx] = in[idx] + in[idx + 1];"));
        assert!(is_cuda("@triton.jit\ndef add(x_ptr):\n    pass"));
        assert!(is_cuda("__kernel void clear(__global int* a) {}"));
        assert!(!is_cuda("idx + 1;"));
        assert!(!is_cuda("lane == 0 ? idx : idx * stride"));
    }
}
