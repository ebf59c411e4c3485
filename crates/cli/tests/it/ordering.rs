//! Missing orders and weak outcomes, as the command shows them.

use crate::{Folder, assert_has};

const MESSAGE: &str = "__global__ void k(int* data, int* flags, int* seen) {
    cuda::atomic_ref<int, cuda::thread_scope_device> flag(*flags);
    if (blockIdx.x == 0) {
        *data = 42;
        flag.store(1, cuda::memory_order_relaxed);
    } else {
        while (!flag.load(cuda::memory_order_acquire)) {}
        *seen = *data;
    }
}";

const LAUNCH: &str = "message.cu --grid 2 --block 1 --buffer seen=1 --dump seen";

#[test]
fn a_race_points_at_the_side_that_lacks_its_order() {
    let text = Folder::new().with("message.cu", MESSAGE).text(&format!("run {LAUNCH}"));
    assert_has(&text, &["error[race]", "nothing releases before this"]);
    assert!(!text.contains("nothing acquires"), "{text}");
}

#[test]
fn a_weak_outcome_is_replayed_and_drawn() {
    let folder = Folder::new().with("message.cu", MESSAGE);
    let found = folder.json(&format!("schedules {LAUNCH}"));
    let mut outcomes = found["outcomes"].as_array().unwrap().iter();
    let weak = outcomes.find(|it| it["execution"].is_object()).unwrap();
    assert_eq!(weak["buffers"]["seen"][0], 0);
    let choices: Vec<_> =
        weak["reorder"].as_array().unwrap().iter().map(ToString::to_string).collect();
    let replay = format!("{LAUNCH} --schedule weak --reorder {}", choices.join(","));
    assert_eq!(folder.run(&format!("run {replay} --deny reordered")).status, 1);
    assert_has(&folder.text(&format!("render {replay}")), &["data-view=\"ordering\""]);
    let plain = folder.run(&format!("render {LAUNCH} --view ordering"));
    assert_has(&plain.stderr, &["no access passed another"]);
}
