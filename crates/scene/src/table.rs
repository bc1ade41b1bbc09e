//! Tables of keys. [`table!`] makes a struct, its reader and its schema from one list.

use std::marker::PhantomData;

use serde_json::{Map, Value as Json, json};
use toml::de::DeTable;

use crate::parse::Reader;
use crate::rules::{Item, Rule};
use crate::suggest::{self, listed};

/// Defines a table: `Name, "how messages call it" { field: Type => presence(rule), ... } [ties]`.
///
/// A field's doc comment is its description in the schema too. `field as "key"` gives a key whose name
/// is a word of Rust.
macro_rules! table {
    (
        $(#[$about:meta])* $name:ident, $title:literal {
            $($(#[doc = $doc:literal])+ $field:ident $(as $key:literal)?: $type:ty => $slot:expr,)*
        }
        $ties:expr
    ) => {
        $(#[$about])*
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $doc])+ pub $field: $type,)*
        }

        impl Keys for $name {
            const TITLE: &str = $title;
            const NAMES: &[&str] = &[$([$($key,)? stringify!($field)][0]),*];
            const TIES: &[Tie] = &$ties;

            fn take(table: &Given<'_>, reader: &mut Reader<'_>) -> Option<Self> {
                // Every key is read before any failure counts, so that all faults show at once.
                $(let $field: Option<$type> = $slot.take([$($key,)? stringify!($field)][0], table, reader);)*
                Some(Self { $($field: $field?),* })
            }

            fn describe() -> Vec<Described> {
                vec![$(described::<$type>(&$slot).about(concat!($($doc),+))),*]
            }
        }
    };
}
pub(crate) use table;

/// What [`table!`] implements.
pub(crate) trait Keys: Sized {
    const TITLE: &str;
    const NAMES: &[&str];
    const TIES: &[Tie];

    fn take(table: &Given<'_>, reader: &mut Reader<'_>) -> Option<Self>;

    /// One per name.
    fn describe() -> Vec<Described>;
}

/// A rule about several keys of one table.
pub(crate) enum Tie {
    ExactlyOne(&'static [&'static str]),
    AtMostOne(&'static [&'static str]),
    /// The listed keys mean nothing without the other.
    Need(&'static [&'static str], &'static str),
    /// `key` needs `with` and excludes all of `without`, and is easily taken for another that `help` names.
    OnlyFor {
        key: &'static str,
        with: &'static str,
        without: &'static [&'static str],
        help: &'static str,
    },
}

/// A table as the file gives it.
pub(crate) struct Given<'a> {
    title: &'static str,
    whole: Item<'a>,
    entries: &'a DeTable<'a>,
    /// Keys that a misspelling has been blamed on, and so are not reported as missing too.
    misspelt: Vec<&'static str>,
}

impl<'a> Given<'a> {
    fn item(&self, key: &'a str) -> Option<Item<'a>> {
        self.entries.get(key).map(|value| Item { key, value })
    }

    fn lacks<T>(&self, keys: &[&str], reader: &mut Reader<'_>) -> Option<T> {
        if keys.iter().any(|key| self.misspelt.contains(key)) {
            return None;
        }
        let keys = listed(keys, "or");
        reader.refuse(
            self.whole.value.span(),
            format!("{keys} is missing from {}", self.title),
            format!("add {keys}"),
        )
    }

    fn refuse_unknown<T: Keys>(&mut self, reader: &mut Reader<'_>) {
        let unused = || T::NAMES.iter().copied().filter(|name| !self.entries.contains_key(*name));
        for written in self.entries.keys().filter(|key| !T::NAMES.contains(&&**key.get_ref())) {
            if reader.is_full() {
                return;
            }
            let key = &**written.get_ref();
            let mut homes = Vec::new();
            suggest::homes_of(key, crate::parse::schema(), &mut homes);
            homes.dedup();
            // `[[actors]]` is a slip for `[[actor]]`, though another table has such a key.
            homes.retain(|_| !unused().any(|name| key.strip_suffix('s') == Some(name)));
            let help = match suggest::closest(key, unused()) {
                _ if !homes.is_empty() && T::TITLE == crate::keys::Included::TITLE => {
                    format!("it holds only characters and motions; `{key}` belongs in the scene")
                }
                _ if !homes.is_empty() => format!("`{key}` belongs in {}", homes.join(" or ")),
                Some(likely) => {
                    self.misspelt.push(likely);
                    format!("did you mean `{likely}`?")
                }
                None => format!("its keys are {}", listed(T::NAMES, "and")),
            };
            reader.refuse::<()>(written.span(), format!("unknown key `{key}` in {}", T::TITLE), help);
        }
    }

    fn check(&self, tie: &Tie, reader: &mut Reader<'_>) -> Option<()> {
        let given = |keys: &[&str]| {
            let mut given: Vec<_> =
                self.entries.keys().filter(|key| keys.contains(&&**key.get_ref())).collect();
            given.sort_by_key(|key| key.span().start);
            given
        };
        match *tie {
            Tie::ExactlyOne(keys) if given(keys).is_empty() => self.lacks(keys, reader),
            Tie::ExactlyOne(keys) | Tie::AtMostOne(keys) => match given(keys)[..] {
                [first, second, ..] => {
                    let cause = format!("`{}` cannot go with `{}`", second.get_ref(), first.get_ref());
                    reader.refuse(second.span(), cause, format!("keep one of {}", listed(keys, "and")))
                }
                _ => Some(()),
            },
            Tie::Need(keys, other)
                if !self.entries.contains_key(other) && !self.misspelt.contains(&other) =>
            {
                given(keys).first().map_or(Some(()), |key| {
                    let cause = format!("`{}` means nothing without `{other}`", key.get_ref());
                    reader.refuse(key.span(), cause, format!("remove `{}`", key.get_ref()))
                })
            }
            Tie::Need(..) => Some(()),
            Tie::OnlyFor { key, with, without, help } => {
                let Some(written) = given(&[key]).pop() else { return Some(()) };
                let cause = match given(without).first() {
                    Some(rival) => format!("`{key}` cannot go with `{}`", rival.get_ref()),
                    None if self.entries.contains_key(with) || self.misspelt.contains(&with) => {
                        return Some(());
                    }
                    None => format!("`{key}` means nothing without `{with}`"),
                };
                reader.refuse(written.span(), cause, help)
            }
        }
    }
}

/// The rule for a value that is a table of `T`'s keys.
pub(crate) struct Table<T>(PhantomData<T>);

impl<T> Table<T> {
    pub const OF: Self = Self(PhantomData);
}

impl<T: Keys> Rule for Table<T> {
    type Value = T;

    fn read(&self, item: Item<'_>, reader: &mut Reader<'_>) -> Option<T> {
        let Some(entries) = item.value.get_ref().as_table() else {
            return reader.wrong_kind(item, "a table", format!("write {{ {} = ... }}", T::NAMES[0]));
        };
        let mut given = Given { title: T::TITLE, whole: item, entries, misspelt: Vec::new() };
        given.refuse_unknown::<T>(reader);
        let broken_ties = T::TIES.iter().filter(|tie| given.check(tie, reader).is_none()).count();
        T::take(&given, reader).filter(|_| broken_ties == 0)
    }

    fn schema(&self) -> Json {
        let (mut properties, mut required) = (Map::new(), Vec::<&str>::new());
        for (name, key) in T::NAMES.iter().zip(T::describe()) {
            required.extend(key.required.then_some(*name));
            properties.insert((*name).to_owned(), key.schema);
        }
        let each = |keys: &[&str]| keys.iter().map(|key| json!({ "required": [key] })).collect::<Vec<_>>();
        let ties = T::TIES.iter().map(|tie| match *tie {
            Tie::ExactlyOne(keys) => json!({ "oneOf": each(keys) }),
            Tie::AtMostOne(keys) => {
                json!({ "anyOf": [{ "oneOf": each(keys) }, { "not": { "anyOf": each(keys) } }] })
            }
            Tie::Need(keys, other) => {
                json!({ "if": { "anyOf": each(keys) }, "then": { "required": [other] } })
            }
            Tie::OnlyFor { key, with, without, .. } => {
                json!({ "if": { "required": [key] }, "then": { "required": [with], "not": { "anyOf": each(without) } } })
            }
        });
        let mut schema = json!({
            "title": T::TITLE, "type": "object", "properties": properties, "required": required,
            "additionalProperties": false,
        });
        if !T::TIES.is_empty() {
            schema["allOf"] = ties.collect();
        }
        schema
    }
}

/// One key's part of the schema.
pub(crate) struct Described {
    schema: Json,
    required: bool,
}

impl Described {
    pub fn about(mut self, description: &str) -> Self {
        self.schema["description"] = description.trim().into();
        self
    }
}

/// A rule, and what happens when its key is left out.
pub(crate) trait Slot {
    type Value;

    fn take(&self, key: &'static str, table: &Given<'_>, reader: &mut Reader<'_>) -> Option<Self::Value>;

    fn describe(&self) -> Described;
}

/// The key must be there.
pub(crate) struct Required<R>(pub R);

impl<R: Rule> Slot for Required<R> {
    type Value = R::Value;

    fn take(&self, key: &'static str, table: &Given<'_>, reader: &mut Reader<'_>) -> Option<R::Value> {
        match table.item(key) {
            Some(item) => self.0.read(item, reader),
            None => table.lacks(&[key], reader),
        }
    }

    fn describe(&self) -> Described {
        Described { schema: self.0.schema(), required: true }
    }
}

/// Left out, the key is `None`.
pub(crate) struct Optional<R>(pub R);

impl<R: Rule> Slot for Optional<R> {
    type Value = Option<R::Value>;

    fn take(&self, key: &'static str, table: &Given<'_>, reader: &mut Reader<'_>) -> Option<Self::Value> {
        table.item(key).map_or(Some(None), |item| self.0.read(item, reader).map(Some))
    }

    fn describe(&self) -> Described {
        Described { schema: self.0.schema(), required: false }
    }
}

/// Left out, the key has this value.
pub(crate) struct Or<R: Rule>(pub R, pub R::Value);

impl<R: Rule<Value: Clone + Into<Json>>> Slot for Or<R> {
    type Value = R::Value;

    fn take(&self, key: &'static str, table: &Given<'_>, reader: &mut Reader<'_>) -> Option<R::Value> {
        table.item(key).map_or_else(|| Some(self.1.clone()), |item| self.0.read(item, reader))
    }

    fn describe(&self) -> Described {
        let mut schema = self.0.schema();
        schema["default"] = self.1.clone().into();
        Described { schema, required: false }
    }
}

/// Left out, the key is an empty list or table.
pub(crate) struct OrEmpty<R>(pub R);

impl<R: Rule<Value: Default>> Slot for OrEmpty<R> {
    type Value = R::Value;

    fn take(&self, key: &'static str, table: &Given<'_>, reader: &mut Reader<'_>) -> Option<R::Value> {
        table.item(key).map_or_else(|| Some(R::Value::default()), |item| self.0.read(item, reader))
    }

    fn describe(&self) -> Described {
        Described { schema: self.0.schema(), required: false }
    }
}

/// Names the slot's type, from which that of a [`Table::OF`] inside it is inferred.
pub(crate) fn described<T>(slot: &impl Slot<Value = T>) -> Described {
    slot.describe()
}
