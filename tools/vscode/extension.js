// Tells VS Code how to start Megascope's debug adapter.
'use strict';
const vscode = require('vscode');

exports.activate = (context) => {
  const createDebugAdapterDescriptor = (session) => {
    const program = vscode.workspace.getConfiguration('megascope', session.workspaceFolder).get('path');
    return new vscode.DebugAdapterExecutable(program, ['dap'], { cwd: session.workspaceFolder?.uri.fsPath });
  };
  context.subscriptions.push(
    vscode.debug.registerDebugAdapterDescriptorFactory('megascope', { createDebugAdapterDescriptor }),
  );
};
