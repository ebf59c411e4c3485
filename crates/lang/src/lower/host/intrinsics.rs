//! The `__builtin_*` functions that only the host's library uses.

use warplens_ir::Width;
use warplens_source::Span;

use crate::{
    builder::Val,
    error::Result,
    host::{Doubt, program::Service},
    lower::Lowering,
    operand::Operand,
    types::Type,
};

impl Lowering<'_> {
    pub(in crate::lower) fn host_intrinsic(
        &mut self,
        name: &str,
        stated: Option<Type>,
        arguments: &[Operand],
        span: Span,
    ) -> Result<Option<Operand>> {
        let (void, int) = (Operand::void(span), |val| Operand::value(Type::INT, val, span));
        Ok(Some(match (name, stated, arguments) {
            ("allocate", Some(element), &[bytes]) => {
                let bytes = self.convert(bytes, Type::ULONG)?;
                self.allocate(element, bytes.val, span)
            }
            ("resize", _, &[pointer, bytes]) => {
                self.request(Service::Resize, &[pointer.val, bytes.val]);
                pointer
            }
            ("copy" | "set", _, &[to, source, bytes]) => {
                let service = if name == "copy" { Service::Copy } else { Service::Set };
                self.request(service, &[to.val, source.val, bytes.val]);
                to
            }
            ("construct", _, [pointer, given @ ..]) => {
                let place = self.dereference(*pointer, span)?;
                self.construct(place, given, span).map(|()| void)?
            }
            // Whether its bytes are all that there is to making and copying one.
            ("is_plain", Some(ty), []) => {
                let has_code = self
                    .resolver()
                    .class_is(ty, span, |it| it.constructs || it.copies || it.assigns)?;
                Operand::value(Type::BOOL, Val::int((!has_code && !ty.is_opaque()).into()), span)
            }
            // A property of the device is a member of something unknown, as in the user's code.
            ("unknown" | "device", _, []) => {
                let unknown = self.unknown_value(Doubt::Outside, &[], span);
                stated.map_or(Ok(unknown), |ty| self.cast_opaque(unknown, ty))?
            }
            ("known_or", _, &[value, otherwise]) => {
                int(self.ask(Service::KnownOr, &[value.val, otherwise.val], Width::W32))
            }
            ("seed", _, &[seed]) => int(self.ask(Service::Seed, &[seed.val], Width::W32)),
            ("random", _, &[seed, calls]) => {
                int(self.ask(Service::Random, &[seed.val, calls.val], Width::W32))
            }
            ("exit", _, []) => {
                self.end_program();
                void
            }
            ("launch", _, &[kernel, grid, block, shared, cluster, list]) => {
                let configuration = [grid, block, shared, cluster];
                self.launch_from_list(kernel, configuration, list, span).map(|()| void)?
            }
            ("launch_with", _, &[kernel, grid, block, shared, cluster, ref given @ ..]) => self
                .launch_with(kernel, [grid, block, shared, cluster], given, span)
                .map(|()| void)?,
            ("bank_width", _, [bytes, kernel @ ..]) => {
                let named = kernel.first().and_then(|it| self.symbols.designated(it.val));
                let name = named.map(|it| self.symbols.callable(it.latest).name.into());
                self.request(Service::SetBankWidth(name), &[bytes.val]);
                void
            }
            _ => return Ok(None),
        }))
    }
}
