import { useEffect } from 'react';
import { createRoot } from 'react-dom/client';
import { useDropzone } from 'react-dropzone';

function Zone() {
  const { getRootProps, getInputProps, acceptedFiles, fileRejections } = useDropzone({
    accept: { 'text/plain': ['.txt'] },
    useFsAccessApi: Boolean(window.options.picker),
  });
  useEffect(() => {
    window.model = async () => ({
      accepted: await Promise.all(acceptedFiles.map(async (file) => `${file.name}: ${await file.text()}`)),
      rejected: fileRejections.map(({ file }) => file.name),
    });
  }, [acceptedFiles, fileRejections]);
  return (
    <>
      <div {...getRootProps({ style: { border: '2px dashed gray', padding: 40 } })}>
        <input {...getInputProps()} />
        Drop files here, or click to choose
      </div>
      <p>{acceptedFiles.length} accepted</p>
    </>
  );
}

createRoot(document.getElementById('root')).render(<Zone />);
