//! A parameter that is named by its position, as in `3=4096`.

use warplens_ir::{Parameter, Role};

/// Positions count a launch's arguments from 0. A member of a struct is named as in `1.width`.
pub fn at_position<'a>(name: &str, parameters: &'a [Parameter]) -> Option<&'a Parameter> {
    let (position, member) = name.split_at(name.find('.').unwrap_or(name.len()));
    let position: u32 = position.parse().ok()?;
    let is_meant = |it: &&Parameter| match member {
        "" => matches!(it.role, Role::Plain | Role::TensorMap),
        _ => it.name.ends_with(member),
    };
    let mut there = parameters.iter().filter(|it| it.argument == position).filter(is_meant);
    there.next().filter(|_| there.next().is_none())
}
