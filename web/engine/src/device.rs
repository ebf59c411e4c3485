//! The chosen device, and the menu of all the others.

use warplens_hardware::{DEVICES, Device, Gpu};
use warplens_model::{Dlcm, options::name_of};
use warplens_view::{self as view, CardGroup, Choice, Form, Switch, field};
use warplens_words::counted;

use crate::form::to_scenario;

/// Compute capability 9.0.
const FIRST_WITH_CLUSTERS: u8 = 90;

/// The form's device, whatever is wrong with its other fields.
pub fn of_form(form: &Form) -> Option<view::Device> {
    let gpu_of = |form: &Form| warplens_sim::gpu(&to_scenario(form).ok()?).ok();
    let mut with_switches = Form::default();
    with_switches.copy_device(form);
    let without = Form::new(&[(field::ARCH, form.text(field::ARCH))]);
    gpu_of(&with_switches).or_else(|| gpu_of(&without)).map(describe)
}

fn describe(gpu: Gpu) -> view::Device {
    let (device, usual) = (gpu.device, Gpu::from(gpu.device));
    let sms = counted(device.sms.into(), "SM");
    let generation = Device::representatives().find(|other| other.name == device.name);
    let without_brand = device.card.split_once(' ').map_or(device.card, |(_, model)| model);
    let dlcm = |gpu: &Gpu| name_of(if gpu.l1_loads { Dlcm::Ca } else { Dlcm::Cg });
    view::Device {
        id: device.id.into(),
        generation: generation.unwrap_or(device).id.into(),
        short_name: if device.representative { device.name } else { without_brand }.into(),
        description: format!("{}: compute capability {}, {sms}.", device.card, device.cc_text()),
        l1: device.has_l1_switch().then(|| Switch { present: dlcm(&gpu), usual: dlcm(&usual) }),
        bank_size: device.has_bank_modes().then(|| Switch {
            present: gpu.bank_bytes.to_string(),
            usual: usual.bank_bytes.to_string(),
        }),
        has_l1_split: device.has_l1_split(),
        has_clusters: device.cc >= FIRST_WITH_CLUSTERS,
        sms: device.sms,
    }
}

/// First the card that stands for each generation, and then each generation's other cards.
pub fn menu() -> Vec<CardGroup> {
    let choice = |device: &Device, label: String| Choice { value: device.id.into(), label };
    let mut representatives: Vec<&Device> = Device::representatives().collect();
    representatives.reverse();
    let leading = representatives.iter().map(|it| choice(it, format!("{}, {}", it.name, it.card)));
    let mut menu = vec![CardGroup { name: "Generations".into(), cards: leading.collect() }];
    for generation in representatives {
        let others = DEVICES.iter().filter(|it| it.name == generation.name && !it.representative);
        let cards: Vec<Choice> = others.map(|it| choice(it, it.card.into())).collect();
        if !cards.is_empty() {
            menu.push(CardGroup { name: format!("More {} cards", generation.name), cards });
        }
    }
    menu
}
