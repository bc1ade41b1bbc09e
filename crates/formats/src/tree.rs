//! Ways into a tree of JSON values that never panic, whatever its shape.

use serde_json::Value;

/// The values at a path of keys such as `meshes/*/name`, in which `*` is every item of a list or an object.
pub(crate) fn find<'a>(value: &'a mut Value, path: &str) -> Vec<&'a mut Value> {
    if path.is_empty() {
        return vec![value];
    }
    let (step, rest) = path.split_once('/').unwrap_or((path, ""));
    let next: Vec<&mut Value> = match (value, step) {
        (Value::Array(list), "*") => list.iter_mut().collect(),
        (Value::Object(object), "*") => object.values_mut().collect(),
        (value, key) => Vec::from_iter(value.get_mut(key)),
    };
    next.into_iter().flat_map(|next| find(next, rest)).collect()
}

/// The items of the list under `key`; none if it is not there.
pub(crate) fn all<'a>(object: &'a mut Value, key: &str) -> &'a mut [Value] {
    object.get_mut(key).and_then(Value::as_array_mut).map_or(&mut [], |list| list)
}

/// Adds to the list under `key`, which is made if need be, and returns the item's index.
pub(crate) fn push(object: &mut Value, key: &str, item: Value) -> usize {
    let mut list = match remove(object, key) {
        Value::Array(list) => list,
        _ => Vec::new(),
    };
    list.push(item);
    let index = list.len() - 1;
    set(object, key, list);
    index
}

/// Does nothing to a value that is no object.
pub(crate) fn set(object: &mut Value, key: &str, value: impl Into<Value>) {
    object.as_object_mut().and_then(|object| object.insert(key.to_owned(), value.into()));
}

/// Null if it is not there.
pub(crate) fn remove(object: &mut Value, key: &str) -> Value {
    object.as_object_mut().and_then(|object| object.remove(key)).unwrap_or_default()
}

pub(crate) fn index(value: &Value) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok()
}

/// The JSON pointers of the textures that a material or its extensions use. By the habit of all of glTF's
/// extensions, such a use is an object with an `index`, under a key with `Texture` in it.
pub(crate) fn texture_uses(value: &Value) -> Vec<String> {
    let mut found = Vec::new();
    for (key, inner) in value.as_object().into_iter().flatten().filter(|(key, _)| *key != "extras") {
        let step = format!("/{}", key.replace('~', "~0").replace('/', "~1"));
        if key.contains("Texture") && inner.get("index").is_some() {
            found.push(step);
        } else {
            found.extend(texture_uses(inner).into_iter().map(|rest| format!("{step}{rest}")));
        }
    }
    found
}
