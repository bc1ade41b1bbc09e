//! Names with wildcards.

pub(crate) fn glob(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    between
        .and_then(|name| middle.split('*').try_fold(name, |name, piece| Some(name.split_once(piece)?.1)))
        .is_some()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_star_stands_for_any_text() {
        for (pattern, fits) in [("Round_Shield", true), ("*", true), ("*_S*d", true), ("R*d_*", true)]
            .into_iter()
            .chain([("Round", false), ("*Sword", false), ("Round_S*Shield", false), ("*S*R*", false)])
        {
            assert_eq!(super::glob(pattern, "Round_Shield"), fits, "{pattern}");
        }
    }
}
