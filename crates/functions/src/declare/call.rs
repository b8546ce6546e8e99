//! What a declaration's rules are shown of a call.

use porpoise_types::{DataType, Result, Settings, Value};

use crate::{Context, Expr};

/// A call that is being typed.
pub struct Binding<'a> {
    pub name: &'static str,
    pub args: Vec<Expr>,
    pub settings: &'a Settings,
}

impl Binding<'_> {
    pub fn arg_type(&self, index: usize) -> &DataType {
        &self.args[index].ty
    }

    pub fn convert_arg(
        &mut self,
        index: usize,
        convert: impl FnOnce(Expr, &Settings) -> Result<Expr>,
    ) -> Result<()> {
        let arg = std::mem::replace(&mut self.args[index], Expr::null(DataType::Null));
        self.args[index] = convert(arg, self.settings)?;
        Ok(())
    }

    pub fn cast_arg(&mut self, index: usize, ty: &DataType) -> Result<()> {
        self.convert_arg(index, |arg, _| arg.cast(ty))
    }
}

/// A typed call for which a kernel is wanted.
pub struct Call<'a> {
    /// The whole call, with its result type.
    pub expr: &'a Expr,
    pub settings: &'a Settings,
    /// Off in tests, which compare a kernel's special cases with its general loop.
    pub fast_paths: bool,
    pub(crate) context: &'a Context,
    pub(crate) taken: Vec<bool>,
}

impl<'a> Call<'a> {
    pub fn args(&self) -> &'a [Expr] {
        self.expr.args()
    }

    pub fn arg_type(&self, index: usize) -> &'a DataType {
        &self.args()[index].ty
    }

    pub fn result_type(&self) -> &'a DataType {
        &self.expr.ty
    }

    /// The argument's value if it is a literal. A strict function never finds NULL here.
    pub fn constant(&self, index: usize) -> Option<&'a Value> {
        self.args().get(index)?.as_literal()
    }

    /// The same, and the argument is then left out of the kernel's batches.
    pub fn take_constant(&mut self, index: usize) -> Option<&'a Value> {
        let value = self.constant(index)?;
        self.taken[index] = true;
        Some(value)
    }
}
