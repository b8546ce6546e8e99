//! JSON Pointers in the form of a URI's fragment, such as `#/definitions/a%20b`.

use porpoise_types::json::{self, Json};

/// The pointer to a value within a document.
pub fn locate(mut json: Json<'_>, value: Json<'_>) -> String {
    let mut pointer = "#".to_owned();
    let holds = |json: &Json<'_>| json.0.as_ptr_range().contains(&value.0.as_ptr());
    loop {
        let mut elements = json.elements().enumerate();
        let (token, child) = if let Some((index, child)) = elements.find(|(_, it)| holds(it)) {
            (index.to_string(), child)
        } else if let Some((key, child)) = json.members().find(|(_, it)| holds(it)) {
            (token(key), child)
        } else {
            return pointer;
        };
        pointer = pointer + "/" + &token;
        json = child;
    }
}

/// The value that a pointer leads to.
pub fn resolve<'a>(document: Json<'a>, pointer: &[u8]) -> Option<Json<'a>> {
    let mut tokens = pointer.split(|&byte| byte == b'/').skip(1);
    tokens.try_fold(document, |json, wanted| {
        if json.is_array() {
            return json
                .elements()
                .nth(Json(wanted).integer()?.try_into().ok()?);
        }
        let is_wanted = |key: &[u8]| key == wanted || token(key).as_bytes() == wanted;
        let found = json.members().find(|(key, _)| is_wanted(key));
        found.map(|(_, value)| value)
    })
}

fn token(key: &[u8]) -> String {
    let encode = |&byte: &u8| match byte {
        b'~' => "~0".to_owned(),
        b'/' => "~1".to_owned(),
        _ if byte.is_ascii_alphanumeric() || b"-._".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    };
    json::unescape(key).iter().map(encode).collect()
}
