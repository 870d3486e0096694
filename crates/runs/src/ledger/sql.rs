//! Values and rows, in the two column types that the schema uses.

use std::vec;

use anyhow::{Context, Result, bail};
use jiff::Timestamp;

/// Even a null has a type, because PostgreSQL asks for it.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
}

pub(crate) trait Column: Sized {
    const NULL: Value;
    fn to_value(&self) -> Value;
    fn from_value(value: Value) -> Result<Self>;
}

/// An array of the arguments as SQL parameters.
macro_rules! values {
    ($($value:expr),* $(,)?) => {
        [$({
            use $crate::ledger::sql::Column as _;
            ($value).to_value()
        }),*]
    };
}
pub(crate) use values;

/// Appends `values` to `parameters`, and returns their placeholders as `($4, $5)`.
pub(crate) fn bind(parameters: &mut Vec<Value>, values: impl IntoIterator<Item = Value>) -> String {
    let first = parameters.len() + 1;
    parameters.extend(values);
    let placeholders: Vec<_> =
        (first..=parameters.len()).map(|number| format!("${number}")).collect();
    format!("({})", placeholders.join(", "))
}

impl Column for i64 {
    const NULL: Value = Value::Integer(None);

    fn to_value(&self) -> Value {
        Value::Integer(Some(*self))
    }

    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Integer(Some(number)) => Ok(number),
            other => bail!("the ledger holds {other:?} in place of a number"),
        }
    }
}

impl Column for String {
    const NULL: Value = Value::Text(None);

    fn to_value(&self) -> Value {
        // PostgreSQL refuses a NUL in text, and a run's record must not fail for its output.
        Value::Text(Some(self.replace('\0', "\u{fffd}")))
    }

    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Text(Some(text)) => Ok(text),
            other => bail!("the ledger holds {other:?} in place of text"),
        }
    }
}

impl<T: Column> Column for Option<T> {
    const NULL: Value = T::NULL;

    fn to_value(&self) -> Value {
        self.as_ref().map_or(T::NULL, T::to_value)
    }

    fn from_value(value: Value) -> Result<Self> {
        match value {
            Value::Integer(None) | Value::Text(None) => Ok(None),
            value => T::from_value(value).map(Some),
        }
    }
}

/// Stores a type as another, given the conversion each way.
macro_rules! column_as {
    ($type:ty, $stored:ty, $to:expr, $from:expr) => {
        impl $crate::ledger::sql::Column for $type {
            const NULL: $crate::ledger::sql::Value = <$stored as $crate::ledger::sql::Column>::NULL;

            fn to_value(&self) -> $crate::ledger::sql::Value {
                let to: fn(&Self) -> $stored = $to;
                $crate::ledger::sql::Column::to_value(&to(self))
            }

            fn from_value(value: $crate::ledger::sql::Value) -> anyhow::Result<Self> {
                let from: fn($stored) -> anyhow::Result<Self> = $from;
                from($crate::ledger::sql::Column::from_value(value)?)
            }
        }
    };
}
pub(crate) use column_as;

column_as!(bool, i64, |flag| i64::from(*flag), |number| Ok(number != 0));
column_as!(i32, i64, |number| i64::from(*number), |number| Ok(number.try_into()?));
column_as!(u32, i64, |number| i64::from(*number), |number| Ok(number.try_into()?));
column_as!(Timestamp, i64, |time| time.as_microsecond(), |time| Ok(Timestamp::from_microsecond(
    time
)?));

/// Defines an enum that has the same names in the database, in JSON and on screen.
macro_rules! named_enum {
    ($(#[$doc:meta])* $type:ident { $($(#[$variant_doc:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum $type {
            $($(#[$variant_doc])* #[serde(rename = $name)] $variant,)*
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                formatter.pad(match self { $(Self::$variant => $name,)* })
            }
        }

        impl std::str::FromStr for $type {
            type Err = anyhow::Error;

            fn from_str(name: &str) -> anyhow::Result<Self> {
                match name {
                    $($name => Ok(Self::$variant),)*
                    _ => anyhow::bail!("this version of throughline does not know `{name}`"),
                }
            }
        }

        $crate::ledger::sql::column_as!($type, String, |value| value.to_string(), |name| name.parse());
    };
}
pub(crate) use named_enum;

/// The columns of one result, to be taken from left to right.
pub(crate) struct Row(vec::IntoIter<Value>);

impl Row {
    pub(crate) fn new(values: Vec<Value>) -> Self {
        Self(values.into_iter())
    }

    pub(crate) fn take<T: Column>(&mut self) -> Result<T> {
        T::from_value(self.0.next().context("a row of the ledger lacks a column")?)
    }
}

pub(crate) trait FromRow: Sized {
    fn from_row(row: &mut Row) -> Result<Self>;
}

impl<T: Column> FromRow for T {
    fn from_row(row: &mut Row) -> Result<Self> {
        row.take()
    }
}

impl<A: FromRow, B: FromRow> FromRow for (A, B) {
    fn from_row(row: &mut Row) -> Result<Self> {
        Ok((A::from_row(row)?, B::from_row(row)?))
    }
}
