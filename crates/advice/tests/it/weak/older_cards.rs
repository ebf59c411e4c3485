//! What Alglave et al. saw and did not see (ASPLOS 2015, figures 1 and 3, and section 1).

use super::*;

fn is_seen(arch: &str, scenario: Scenario) -> bool {
    search(&scenario.on(arch)).outcomes.iter().any(|it| values(it) == [1, 0])
}

#[test]
fn two_loads_of_one_address_pass_each_other_on_fermi_and_kepler_only() {
    let read_twice = "int early = *x, late = *x; out[0] = early; out[1] = late;";
    let seen = ["cc1.3", "fermi", "kepler", "maxwell", "hopper"]
        .map(|it| is_seen(it, pair("*x = 1;", read_twice)));
    assert_eq!(seen, [false, true, true, false, false]);
}

#[test]
fn a_message_through_l1_is_lost_on_fermi_whatever_the_fence() {
    let with = |fence: &str| {
        let receive =
            format!("int flag = *b; {fence}; int data = *a; out[0] = flag; out[1] = data;");
        pair(&format!("*a = 1; {fence}; *b = 1;"), &receive)
    };
    let seen = |fence| ["cc1.3", "fermi", "kepler"].map(|arch| is_seen(arch, with(fence)));
    assert_eq!(seen(""), [false, true, true]);
    assert_eq!(seen("__threadfence_block()"), [false, true, true]);
    assert_eq!(seen("__threadfence_system()"), [false, true, false]);
    assert!(is_seen("maxwell", with("")) && !is_seen("maxwell", with("__threadfence()")));
    assert!(!is_seen("fermi", Scenario { dlcm: Some(Dlcm::Cg), ..with("__threadfence()") }));
}
