//! CUDA releases and sets of them.

use std::fmt;
use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub major: u16,
    pub minor: u16,
    /// The `86` of `V12.9.86`.
    pub build: Option<u16>,
}

/// Nothing is known of later releases.
pub const NEWEST_MEASURED: Release = Release::new(13, 5);

/// The minor numbers of each major release, from 1.
const PUBLISHED: [&[u16]; 13] = [
    &[0, 1],
    &[0, 1, 2, 3],
    &[0, 1, 2],
    &[0, 1, 2],
    &[0, 5],
    &[0, 5],
    &[0, 5],
    &[0],
    &[0, 1, 2],
    &[0, 1, 2],
    &[0, 1, 2, 3, 4, 5, 6, 7, 8],
    &[0, 1, 2, 3, 4, 5, 6, 8, 9],
    &[0, 1, 2, 3, 4, 5],
];

impl Release {
    /// The first that has `-Ofc`.
    pub const FIRST_WITH_FAST_COMPILE: Self = Self::new(12, 8);
    pub const FIRST: Self = Self::new(1, 0);

    pub const fn new(major: u16, minor: u16) -> Self {
        Self { major, minor, build: None }
    }

    pub fn all() -> impl Iterator<Item = Release> {
        (1..)
            .zip(PUBLISHED)
            .flat_map(|(major, minors)| minors.iter().map(move |&minor| Self::new(major, minor)))
    }

    pub fn without_build(self) -> Self {
        Self::new(self.major, self.minor)
    }

    /// Reads the output of `nvcc --version`.
    pub fn from_banner(banner: &str) -> Option<Self> {
        let (number, rest) = banner.split_once("release ")?.1.split_once(',')?;
        let release: Release = number.parse().ok()?;
        // Before 5.5 the `V` number is unrelated to the release.
        let full = rest
            .split_whitespace()
            .next()
            .and_then(|word| word.strip_prefix('V')?.parse::<Release>().ok());
        Some(full.filter(|full| full.without_build() == release).unwrap_or(release))
    }
}

impl FromStr for Release {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Result<Vec<u16>, _> = text.trim().split('.').map(str::parse::<u16>).collect();
        match numbers.as_deref() {
            Ok(&[major @ 1..100, minor]) => Ok(Self::new(major, minor)),
            Ok(&[major @ 1..100, minor, build]) => Ok(Self { major, minor, build: Some(build) }),
            _ => Err(format!(
                "`{}` is not a CUDA release; write one like 12.4, 12.9.86 or 13.x, a list like \
                 11.8,12.4, a range like >=11.8 or 12.0..12.9, or `all`",
                text.trim()
            )),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)?;
        self.build.map_or(Ok(()), |build| write!(f, ".{build}"))
    }
}

/// Inclusive; a missing end is open.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct Interval {
    first: Option<Release>,
    last: Option<Release>,
}

impl Interval {
    fn contains(&self, release: Release) -> bool {
        // Build numbers decide only when both sides have one.
        let order = |bound: Release| match (release.build, bound.build) {
            (Some(_), Some(_)) => release.cmp(&bound),
            _ => release.without_build().cmp(&bound.without_build()),
        };
        self.first.is_none_or(|first| order(first).is_ge())
            && self.last.is_none_or(|last| order(last).is_le())
    }

    fn parse(text: &str) -> Result<Self, String> {
        let neighbour =
            |found: Option<Release>| found.ok_or_else(|| format!("no CUDA release is `{text}`"));
        let (first, last) = if text == "all" {
            (None, None)
        } else if let Some(first) = text.strip_prefix(">=") {
            (Some(ends(first)?.0), None)
        } else if let Some(last) = text.strip_prefix("<=") {
            (None, Some(ends(last)?.1))
        } else if let Some(bound) = text.strip_prefix('>') {
            let bound = ends(bound)?.1;
            (Some(neighbour(Release::all().find(|&release| release > bound))?), None)
        } else if let Some(bound) = text.strip_prefix('<') {
            let bound = ends(bound)?.0;
            (None, Some(neighbour(Release::all().filter(|&release| release < bound).last())?))
        } else {
            let (first, last) = text.split_once("..").unwrap_or((text, text));
            (Some(ends(first)?.0), Some(ends(last)?.1))
        };
        Ok(Self { first, last })
    }
}

/// The first and the last release that a name stands for: `13` and `13.x` are all of that major one.
fn ends(name: &str) -> Result<(Release, Release), String> {
    let major = name.trim().trim_end_matches(".x").parse::<u16>().ok();
    let family: Vec<Release> = Release::all().filter(|it| Some(it.major) == major).collect();
    match family.first().zip(family.last()) {
        Some((&first, &last)) => Ok((first, last)),
        None => name.parse().map(|release| (release, release)),
    }
}

/// Releases as users and rules write them: `12.4`, `13`, `13.x`, `11.8,12.4`, `>=11.8`, `>=11.8,<13.0`,
/// `12.0..12.9` or `all`.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
#[serde(try_from = "String")]
pub struct ReleaseSet(Vec<Interval>);

impl ReleaseSet {
    pub fn only(release: Release) -> Self {
        Self(vec![Interval { first: Some(release), last: Some(release) }])
    }

    pub fn contains(&self, release: Release) -> bool {
        self.0.iter().any(|interval| interval.contains(release))
    }

    /// The published releases of the set, and those that it names.
    pub fn releases(&self) -> Vec<Release> {
        let mut releases: Vec<Release> =
            self.0.iter().flat_map(|interval| [interval.first, interval.last]).flatten().collect();
        let is_unnamed =
            |release: &Release| !releases.iter().any(|named| named.without_build() == *release);
        let between: Vec<Release> =
            Release::all().filter(|&release| self.contains(release)).filter(is_unnamed).collect();
        releases.extend(between);
        releases.sort();
        releases.dedup();
        releases
    }

    /// The union of some sets, with neighbouring ranges joined.
    pub fn union<'a>(sets: impl IntoIterator<Item = &'a ReleaseSet>) -> Self {
        let mut intervals: Vec<Interval> =
            sets.into_iter().flat_map(|set| set.0.iter().copied()).collect();
        intervals.sort_by_key(|interval| interval.first);
        let mut joined: Vec<Interval> = Vec::new();
        for next in intervals {
            let touches = |last: Release| {
                let successor = Release::all().find(|&release| release > last).unwrap_or(last);
                next.first.is_none_or(|first| first.without_build() <= successor)
            };
            match joined.last_mut() {
                Some(open) if open.last.is_none_or(touches) => {
                    open.last = open.last.zip(next.last).map(|(a, b)| a.max(b));
                }
                _ => joined.push(next),
            }
        }
        Self(joined)
    }
}

impl FromIterator<Release> for ReleaseSet {
    fn from_iter<I: IntoIterator<Item = Release>>(releases: I) -> Self {
        Self::union(&releases.into_iter().map(Self::only).collect::<Vec<_>>())
    }
}

impl FromStr for ReleaseSet {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut intervals: Vec<Interval> = Vec::new();
        for part in text.split(',') {
            let next = Interval::parse(part.trim())?;
            match intervals.last_mut() {
                // `>=11.8,<13.0` is one range.
                Some(open) if open.last.is_none() && next.first.is_none() => open.last = next.last,
                _ => intervals.push(next),
            }
        }
        if intervals.iter().any(|interval| {
            interval.first.zip(interval.last).is_some_and(|(first, last)| first > last)
        }) {
            return Err(format!("the range `{text}` is empty; put the older release first"));
        }
        Ok(Self(intervals))
    }
}

impl TryFrom<String> for ReleaseSet {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for ReleaseSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let describe = |interval: &Interval| match (interval.first, interval.last) {
            (None, None) => "of every release".to_owned(),
            (None, Some(last)) => format!("up to {last}"),
            (Some(first), None) => format!("{first} and later"),
            (Some(first), Some(last)) if first == last => first.to_string(),
            (Some(first), Some(last)) => format!("{first} to {last}"),
        };
        f.write_str(&self.0.iter().map(describe).collect::<Vec<_>>().join(", "))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn listed(text: &str) -> String {
        text.parse::<ReleaseSet>()
            .unwrap()
            .releases()
            .iter()
            .map(Release::to_string)
            .collect::<Vec<_>>()
            .join(" ")
    }

    #[test]
    fn sets_list_their_releases() {
        assert_eq!(listed("12.9.86"), "12.9.86");
        assert_eq!(listed("12.4, 11.8"), "11.8 12.4");
        assert_eq!(listed(">=12.6,<13.1"), "12.6 12.8 12.9 13.0");
        assert_eq!(listed(">13.3"), "13.4 13.5");
        assert_eq!(listed("5.5..6.5"), "5.5 6.0 6.5");
        assert_eq!(listed("9.x,>=10,<11"), "9.0 9.1 9.2 10.0 10.1 10.2");
        assert_eq!(listed("14.2"), "14.2");
        assert!(listed("all").starts_with("1.0 1.1 2.0"));
    }

    #[test]
    fn mistakes_are_explained() {
        for text in ["", "99", "twelve", "12.4..11.8", ">=", "<1.0"] {
            assert!(text.parse::<ReleaseSet>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_build_number_counts_only_when_both_sides_have_one() {
        let set: ReleaseSet = "12.8..12.9.41".parse().unwrap();
        let holds = |text: &str| set.contains(text.parse().unwrap());
        assert_eq!(
            [holds("12.8.93"), holds("12.9"), holds("12.9.41"), holds("12.9.86")],
            [true, true, true, false]
        );
    }

    #[test]
    fn neighbours_join_in_a_union() {
        let set: ReleaseSet =
            ["12.8", "12.6", "13.1"].into_iter().map(|text| text.parse().unwrap()).collect();
        assert_eq!(set.to_string(), "12.6 to 12.8, 13.1");
    }

    #[test]
    fn banners_of_old_and_new_compilers_are_read() {
        let read = |banner| Release::from_banner(banner).unwrap().to_string();
        assert_eq!(
            read("Cuda compilation tools, release 12.9, V12.9.86\nBuild cuda_12.9"),
            "12.9.86"
        );
        assert_eq!(read("Cuda compilation tools, release 4.0, V0.2.1221"), "4.0");
    }
}
