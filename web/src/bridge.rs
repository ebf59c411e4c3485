//! The browser glue of `web/ts/bridge.ts`.

use wasm_bindgen::prelude::*;
use web_sys::{Element, FileList};

#[wasm_bindgen(js_namespace = warplens)]
extern "C" {
    #[wasm_bindgen(js_name = connectWorker)]
    pub fn connect_worker(answer: JsValue, restarted: JsValue, failed: JsValue);
    pub fn ask(question: &[u8]);

    #[wasm_bindgen(js_name = connectHost)]
    pub fn connect_host(load: JsValue, theme: JsValue);
    #[wasm_bindgen(js_name = tellLink)]
    pub fn tell_link(fragment: &str);
    #[wasm_bindgen(js_name = tellResult)]
    pub fn tell_result(json: &str);
    #[wasm_bindgen(js_name = tellFailure)]
    pub fn tell_failure(message: &str);
    #[wasm_bindgen(js_name = tellGrade)]
    pub fn tell_grade(answer: JsValue, result_json: &str);

    #[wasm_bindgen(js_name = readProgress)]
    pub fn read_progress(key: &str) -> Option<String>;
    #[wasm_bindgen(js_name = writeProgress)]
    pub fn write_progress(key: &str, value: &str) -> bool;

    pub fn draw(host: &Element, markup: &str);
    #[wasm_bindgen(js_name = createEditor)]
    pub fn create_editor(parent: &Element, edit: &JsValue, select: &JsValue) -> Editor;

    #[wasm_bindgen(js_name = fetchLessons)]
    pub fn fetch_lessons() -> js_sys::Promise;
    #[wasm_bindgen(js_name = fetchMeasured)]
    pub fn fetch_measured(test: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = readFiles)]
    pub fn read_files(files: &FileList, most_bytes: u32) -> js_sys::Promise;
    #[wasm_bindgen(js_name = savePng)]
    pub fn save_png(name: &str, svg: &str) -> js_sys::Promise;
    #[wasm_bindgen(js_name = saveText)]
    pub fn save_text(name: &str, media_type: &str, text: &str);
    pub fn copy(text: &str) -> js_sys::Promise;
}

#[wasm_bindgen]
extern "C" {
    pub type Editor;
    #[wasm_bindgen(method)]
    pub fn show(editor: &Editor, shown: JsValue);
    #[wasm_bindgen(method)]
    pub fn reveal(editor: &Editor, line: u32, column: u32);
    #[wasm_bindgen(method)]
    pub fn destroy(editor: &Editor);

    #[wasm_bindgen(js_name = String)]
    pub fn describe(value: &JsValue) -> String;
}

/// A function for JavaScript to call, with up to two arguments.
pub fn function(body: impl Fn(JsValue, JsValue) + 'static) -> JsValue {
    Closure::<dyn Fn(JsValue, JsValue)>::wrap(Box::new(body)).into_js_value()
}
