//! A picture's SVG, which `web/ts/drawing.ts` patches in place.

use web_sys::Element;
use yew::prelude::*;

use crate::bridge;

/// Markup that the drawing code made, with the user's text already escaped.
pub fn drawing(svg: &str) -> Html {
    html! { <Drawing svg={svg.to_owned()} /> }
}

#[derive(Properties, PartialEq)]
struct Props {
    svg: String,
}

struct Drawing(NodeRef);

impl Component for Drawing {
    type Message = ();
    type Properties = Props;

    fn create(_: &Context<Self>) -> Self {
        Self(NodeRef::default())
    }

    fn view(&self, _: &Context<Self>) -> Html {
        html! { <div class="shapes" ref={&self.0} /> }
    }

    fn rendered(&mut self, context: &Context<Self>, _: bool) {
        if let Some(host) = self.0.cast::<Element>() {
            bridge::draw(&host, &context.props().svg);
        }
    }
}
